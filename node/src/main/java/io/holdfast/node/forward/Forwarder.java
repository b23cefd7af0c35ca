package io.holdfast.node.forward;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.holdfast.node.command.Args;
import io.holdfast.node.command.Command;
import io.holdfast.node.command.Flag;
import io.holdfast.node.command.KeySlot;
import io.holdfast.node.command.Merge;
import io.holdfast.node.command.Reply;
import io.holdfast.node.exec.ExactlyOnce;
import io.holdfast.node.exec.Executor;
import io.holdfast.node.forward.Request.State;
import io.holdfast.node.memory.Buffer;
import io.holdfast.node.server.BackgroundTask;
import io.holdfast.node.server.Input;
import io.holdfast.node.server.Worker;
import io.holdfast.protocol.cluster.Shard;
import io.holdfast.protocol.link.LinkDialer;
import io.holdfast.protocol.link.LinkException;
import java.security.SecureRandom;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One worker's forwarding: its requests, and its pipe to each shard. Clients only fill the pipes.
 * They are written once after each round, so that all the round's requests share one system call.
 */
final class Forwarder implements BackgroundTask {
  /** About what a request costs besides its bytes. */
  static final int OVERHEAD = 1024;

  private static final Logger LOG = LoggerFactory.getLogger(Forwarder.class);

  /** Beyond this much in flight, each client is kept to a little. */
  private static final long CROWDED_BYTES = 16 << 20;

  private static final int MOST_SPARE = (int) (CROWDED_BYTES / OVERHEAD);
  private static final long CHECK_MILLIS = 250;

  private final Routing routing;
  private final Worker worker;
  private final LinkDialer dialer;
  private final Outbox outbox = new Outbox(this);
  private final Broadcasters broadcasters = new Broadcasters(this);
  private final Deque<Request> spare = new ArrayDeque<>();
  private final Map<String, Pipe> shared = new HashMap<>();
  private final Set<Pipe> pipes = new HashSet<>();
  private final List<Pipe> unflushed = new ArrayList<>();
  private final Args words = new Args();

  private Routes routes;
  private @Nullable InfoPoll infoPoll;
  private long writerPrefix;
  private long writers;
  private long inFlight;
  private long forwarded;
  private String lastRejection = "";

  /** A coarse clock, which starts with the first request. */
  private long now;

  Forwarder(Routing routing, Worker worker, LinkDialer dialer) {
    this.routing = routing;
    this.worker = worker;
    this.dialer = dialer;
    this.routes = routing.routes();
  }

  Worker worker() {
    return worker;
  }

  LinkDialer dialer() {
    return dialer;
  }

  void pollFor(ClusterInfo cluster) {
    infoPoll = new InfoPoll(this, cluster);
  }

  /** Only a proxy has one. */
  @Nullable InfoPoll infoPoll() {
    return infoPoll;
  }

  Outbox outbox() {
    return outbox;
  }

  Broadcasters broadcasters() {
    return broadcasters;
  }

  /** Changes only between rounds, so that one turn of a client sees one map. */
  Routes routes() {
    return routes;
  }

  /** Whether a newer map is waiting for the end of the round. */
  @SuppressWarnings("ReferenceEquality")
  boolean isStale() {
    return routes != routing.routes();
  }

  long now() {
    return now;
  }

  long forwarded() {
    return forwarded;
  }

  boolean isCrowded() {
    return inFlight > CROWDED_BYTES;
  }

  @Override
  public Next run(Executor executor) {
    if (isStale()) {
      routes = routing.routes();
      List.copyOf(pipes).forEach(Pipe::reconsider);
      broadcasters.restore();
    }
    boolean waiting = outbox.sendCommitted();
    while (!unflushed.isEmpty()) {
      unflushed.removeLast().flush();
    }
    return waiting ? Next.SOON : Next.IDLE;
  }

  Request request(Command command) {
    Request request = spare.isEmpty() ? newWriter() : spare.pop();
    request.begin(command);
    return request;
  }

  void release(Request request) {
    inFlight -= request.weight;
    request.clear();
    if (spare.size() < MOST_SPARE) {
      spare.push(request);
    } else {
      request.bytes.close();
    }
  }

  /** Counts more memory against a request, its client and this worker. */
  void charge(Request request, long bytes) {
    request.weight += bytes;
    inFlight += bytes;
    if (request.client != null && request.whole == null) {
      request.client.charge(bytes);
    }
  }

  /** Sends a new request on its way. */
  void send(Request request) {
    forwarded++;
    charge(request, OVERHEAD + request.bytes.size());
    if (request.bytes.size() > Input.FREE_BYTES) {
      request.loan = worker.uploads().hold(request.bytes.size() - Input.FREE_BYTES);
    }
    dispatch(request);
  }

  /** Puts a request, new or come back, into the pipe of the shard that the map now names. */
  void dispatch(Request request) {
    Shard shard;
    if (request.whole != null && request.whole.isOutdated()) {
      finish(request, request.isInDoubt() ? State.LOST : State.OUTDATED);
      return;
    } else if (request.shard != null) {
      shard = routes.shard(request.shard);
    } else if (!routes.isKnown()) {
      shard = null;
    } else if (request.slot >= 0) {
      shard = routes.ownerOf(request.slot);
    } else if (request.slot == KeySlot.NONE
        || (request.slot == KeySlot.MIXED && !routes.isSharded())) {
      shard = routes.ownerOf(0);
    } else {
      divide(request);
      return;
    }
    if (shard == null) {
      refuse(request, "MASTERDOWN the shard for this request has left the cluster");
      return;
    }
    if (request.client != null && routes.isHome(shard)) {
      request.client.cameHome();
    }
    pipeFor(request, shard.name()).add(request);
  }

  /** Ends a request that has not run, unless an earlier send of it has. */
  void refuse(Request request, String error) {
    if (request.isInDoubt()) {
      finish(request, State.LOST);
    } else {
      fail(request, error);
    }
  }

  /** Answers with an error. If some parts have run, it loses the code that would deny that. */
  void fail(Request request, String cause) {
    String error =
        request.ranInPart
            ? "UNKNOWN the command ran only in part: " + cause.substring(cause.indexOf(' ') + 1)
            : cause;
    request.refusal = error;
    try (Buffer text = new Buffer()) {
      boolean foreign = Frames.dialect(request.frame()) == Frames.FOREIGN;
      (foreign ? routing.foreign().replyTo(request.words(words), text) : new Reply(text))
          .error(error);
      answer(request, text.address(), text.size(), State.FAILED);
    }
  }

  void answer(Request request, long address, long length, State state) {
    request.bytes.truncate(0);
    request.bytes.append(address, length);
    finish(request, state);
  }

  /** The request's bytes are now its answer, unless it is lost. */
  void finish(Request request, State state) {
    request.state = state;
    request.repay();
    if (request.whole != null) {
      request.whole.partFinished();
    } else if (request.client != null) {
      request.client.finished(request);
    } else if (request.question != null) {
      request.question.finished(request);
      release(request);
    } else {
      outbox.finished(request);
      release(request);
    }
  }

  /** A master that is down is the sentinels' news. One that turns this process away is not. */
  void cannotDial(LinkException why) {
    String text = String.valueOf(why.getMessage());
    if (why.kind() == LinkException.Kind.REJECTED && !text.equals(lastRejection)) {
      lastRejection = text;
      LOG.warn("Cannot forward: {}", text);
    }
  }

  void flushLater(Pipe pipe) {
    unflushed.add(pipe);
  }

  void watch(Pipe pipe) {
    pipes.add(pipe);
  }

  void forget(Pipe pipe) {
    pipes.remove(pipe);
    shared.remove(pipe.shard(), pipe);
  }

  void close() {
    List.copyOf(pipes).forEach(Pipe::close);
    spare.forEach(request -> request.bytes.close());
    spare.clear();
  }

  /** The parts have tokens of their own, so they cannot stand in for a whole that may have run. */
  private void divide(Request request) {
    Command command = request.command();
    if (command.is(Flag.RUNS_QUEUE) && request.slot == Request.EVERY_SHARD) {
      new EnquiryJoin(this, request).start();
      return;
    }
    boolean divisible =
        command.is(Flag.SPLITS)
            || (command.is(Flag.EVERY_SHARD)
                && !(command.merge() == Merge.REFUSED && routes.isSharded()));
    if (request.isInDoubt() && request.sentAt == 0) {
      // The client's own resend. Closing its connection would only make it send it again.
      fail(request, ExactlyOnce.toResend(KeySlot.CROSS_SLOT));
      return;
    } else if (request.isInDoubt() || !divisible) {
      refuse(request, KeySlot.CROSS_SLOT);
      return;
    }
    Args args = request.words(words);
    if (request.slot == KeySlot.MIXED) {
      new KeyJoin(this, request, args).start();
    } else if (command.merge() == Merge.CURSOR) {
      new ScanJoin(this, request, args).start();
    } else {
      new ShardJoin(this, request, args).start();
    }
  }

  private Pipe pipeFor(Request request, String shard) {
    return request.tunnels != null ? request.tunnels.to(shard) : sharedPipe(shard);
  }

  Pipe sharedPipe(String shard) {
    Pipe pipe = shared.get(shard);
    if (pipe == null) {
      pipe = new Pipe(this, shard, null);
      shared.put(shard, pipe);
    }
    return pipe;
  }

  private Request newWriter() {
    start();
    return new Request(writerPrefix, writers++);
  }

  /** A worker that never forwards needs neither random numbers nor a timer. */
  @SuppressWarnings("FutureReturnValueIgnored") // The timer ends with the loop.
  void start() {
    if (writers == 0) {
      SecureRandom random = new SecureRandom();
      writerPrefix = random.nextLong();
      writers = (random.nextLong() >>> 2) + 1;
      now = System.nanoTime();
      worker.loop().scheduleWithFixedDelay(this::check, CHECK_MILLIS, CHECK_MILLIS, MILLISECONDS);
    }
  }

  private void check() {
    now = System.nanoTime();
    List.copyOf(pipes).forEach(Pipe::check);
    broadcasters.restore();
  }
}

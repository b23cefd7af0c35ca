package io.holdfast.node.replication;

import io.holdfast.node.cluster.NodeAction;
import io.holdfast.node.cluster.NodeEvent;
import io.holdfast.node.command.Engine;
import io.holdfast.node.log.ReplicationLog;
import io.holdfast.node.server.Worker;
import io.holdfast.node.server.Workers;
import io.holdfast.node.snapshot.Replayer;
import io.holdfast.protocol.cluster.NodeInfo;
import io.holdfast.protocol.cluster.Position;
import io.holdfast.protocol.cluster.StreamRequest;
import io.holdfast.protocol.link.Channels;
import io.holdfast.protocol.link.LinkAcceptor;
import io.holdfast.protocol.link.LinkDialer;
import io.holdfast.protocol.link.LinkRequest;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Carries out, on the first worker, what the state machine asks of the data: leading, draining,
 * stepping down, and opening and closing streams. Each method may be called from the control
 * thread, and reports back with an event.
 */
final class DataPlane {
  private static final Logger LOG = LoggerFactory.getLogger(DataPlane.class);
  private static final String STREAM = "stream";
  private static final long LONGEST_EARLY_MILLIS = 250;

  private final Workers workers;
  private final Worker worker;
  private final Engine engine;
  private final ReplicationLog log;
  private final LinkDialer dialer;
  private final Control control;
  private final Feeds feeds;
  private final PopDrain pops;
  private final Moves moves;
  private final Map<Long, LinkRequest> streams = new HashMap<>();

  /** Dials for an epoch that this node does not lead yet. The machine has not heard of them. */
  private final Map<Long, StreamRequest> early = new LinkedHashMap<>();

  /** The ids of the replicas whose want of memory has been logged. */
  private final Set<String> tooSmall = new HashSet<>();

  private long ledEpoch;
  private long streamNumbers;
  private volatile @Nullable Upstream upstream;

  DataPlane(
      Workers workers, ReplicationLog log, SlotKeeper slots, LinkDialer dialer, Control control) {
    this.workers = workers;
    this.worker = workers.all().getFirst();
    this.engine = worker.engine();
    this.log = log;
    this.dialer = dialer;
    this.control = control;
    this.feeds = new Feeds(workers, log);
    this.pops = new PopDrain(worker);
    this.moves = new Moves(workers, slots, pops, dialer, control);
  }

  Feeds feeds() {
    return feeds;
  }

  Moves moves() {
    return moves;
  }

  void admitStreams(LinkAcceptor acceptor) {
    moves.admitStreams(acceptor);
    acceptor.serve(STREAM, worker.loop(), this::requested);
  }

  boolean wasOccupied() {
    Upstream current = upstream;
    return current != null && current.wasOccupied();
  }

  void lead(NodeAction.Lead lead) {
    workers.atRest(
        executor -> {
          if (lead.wipe()) {
            Replayer.wipe(executor);
            log.restartAt(log.tail(), ReplicationLog.Context.NONE);
          }
          engine.holdRepliesFor(lead.commits());
          feeds.protectLog();
          long start = log.tail();
          log.appendContext(engine.clock().millis());
          moves.end(lead.slots(), executor);
          engine.popSettler().putBackAll(executor);
          control.raise(new NodeEvent.Leading(start, log.tail()));
          ledEpoch = lead.epoch();
          List.copyOf(early.keySet()).forEach(this::announce);
        });
  }

  void drain() {
    workers.atRest(
        executor ->
            pops.then(
                (_, _) -> true, executor, _ -> control.raise(new NodeEvent.Drained(log.tail()))));
  }

  void stopLeading() {
    workers.atRest(
        executor -> {
          pops.cancel();
          moves.stop(executor);
          feeds.closeAll();
          workers.settle(
              () -> {
                engine.holdRepliesFor(null);
                control.raise(new NodeEvent.Stopped(log.tail()));
              });
        });
  }

  void releaseReplies() {
    workers.all().forEach(Worker::wake);
  }

  void accept(NodeAction.AcceptStream accept) {
    worker.loop().execute(() -> open(accept));
  }

  void closeStream(long stream) {
    worker
        .loop()
        .execute(
            () -> {
              LinkRequest request = streams.get(stream);
              if (request != null) {
                Channels.close(request.channel());
              }
            });
  }

  void follow(NodeAction.Follow follow) {
    ClockSync clock = new ClockSync(engine.clock(), dialer, worker.loop(), follow.master());
    Upstream next = new Upstream(worker, log, clock, control);
    upstream = next;
    StreamRequest request = follow.request().withMaxMemory(engine.store().pool().limit());
    dialer.dial(worker.loop(), follow.master(), STREAM, request, next::opened, next::notOpened);
  }

  void stopFollowing() {
    Upstream current = upstream;
    if (current != null) {
      worker.loop().execute(current::finish);
    }
  }

  /** Replicas may hear of a promotion first, and to refuse them would cost a second dial. */
  @SuppressWarnings("FutureReturnValueIgnored") // The timer ends with the worker.
  private void requested(LinkRequest request) {
    StreamRequest opening = request.opening(StreamRequest.class);
    long stream = ++streamNumbers;
    streams.put(stream, request);
    early.put(stream, opening);
    if (opening.epoch() <= ledEpoch) {
      announce(stream);
    } else {
      worker.loop().schedule(() -> announce(stream), LONGEST_EARLY_MILLIS, TimeUnit.MILLISECONDS);
    }
    request
        .channel()
        .closeFuture()
        .addListener(
            _ -> {
              streams.remove(stream);
              early.remove(stream);
              control.raise(new NodeEvent.StreamClosed(stream));
            });
  }

  private void announce(long stream) {
    StreamRequest opening = early.remove(stream);
    if (opening != null) {
      control.raise(new NodeEvent.StreamRequested(stream, opening, log.start(), log.tail()));
    }
  }

  private void open(NodeAction.AcceptStream accept) {
    LinkRequest request = streams.get(accept.stream());
    if (request == null) {
      return;
    }
    StreamRequest opening = request.opening(StreamRequest.class);
    if (!accept.acks().waitedFor() && refusesAsTooSmall(request, accept.replica())) {
      return;
    }
    Position position = accept.answer().fullSync() ? null : opening.position();
    boolean standby = accept.replica().standby();
    long from = position == null ? -1 : position.offset();
    Feed feed = new Feed(feeds, request.channel(), accept.acks(), standby, from);
    request.channel().pipeline().addLast(feed);
    request.accept(accept.answer());
    feeds.add(feed, position == null);
    request.channel().closeFuture().addListener(_ -> feeds.remove(feed));
  }

  /**
   * A newcomer must cost the shard no keys. It keeps what it has, and dials until the data fits.
   */
  private boolean refusesAsTooSmall(LinkRequest request, NodeInfo replica) {
    long stated = request.opening(StreamRequest.class).maxMemory();
    long limit = stated > 0 ? stated : replica.maxmemory();
    if (MemoryCap.fits(limit, engine.store())) {
      tooSmall.remove(replica.id());
      return false;
    }
    String why = MemoryCap.shortfall(limit, engine.store());
    if (tooSmall.add(replica.id())) {
      LOG.warn("Replica {} must wait: {}", replica.address(), why);
    }
    request.refuse(why);
    return true;
  }
}

package io.holdfast.node.forward;

import static io.holdfast.node.exec.Refusals.LONGEST_HOLD;
import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import io.holdfast.node.command.Command;
import io.holdfast.node.command.CommandException;
import io.holdfast.node.command.Flag;
import io.holdfast.node.forward.Request.State;
import io.holdfast.node.memory.Mem;
import io.holdfast.node.store.StoreException;
import io.holdfast.protocol.cluster.Shard;
import io.holdfast.protocol.link.Backoff;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.Future;
import org.jspecify.annotations.Nullable;

/**
 * The unanswered requests for one shard, in order, and the {@link Wire} to its master.
 *
 * <p>When the wire is lost they all wait, new ones behind them, for a pause or a new map. Then all
 * are dispatched afresh, in order. If the master said that one was not its own, none of them has
 * run. Otherwise the writes are in doubt, and go again under their tokens.
 */
final class Pipe {
  /** A write is not sent again after this long, since its record may not last much longer. */
  private static final long LONGEST_DOUBT = SECONDS.toNanos(30);

  /** Losses that are closer together than this are one spell of trouble. */
  private static final long CALM = SECONDS.toNanos(3);

  /**
   * A master that tracks keys is pinged after this much silence, and doubted after three times it.
   */
  private static final long HEARTBEAT = SECONDS.toNanos(1);

  private record Claim(Backlog client, int slot) {}

  private final Forwarder forwarder;
  private final String shard;
  private final @Nullable Tunnels tunnels;
  private final Deque<Request> queue = new ArrayDeque<>();
  private final PipeTrackers trackers = new PipeTrackers();
  private final Backoff backoff = new Backoff();
  private @Nullable Wire wire;
  private @Nullable Future<?> rest;

  /** 0 while answers are coming. */
  private long troubledSince;

  private long lostAt;
  private long doubtedSilence;
  private long dialledAt;

  /** {@code tunnels} is null for a pipe that clients share. */
  Pipe(Forwarder forwarder, String shard, @Nullable Tunnels tunnels) {
    this.forwarder = forwarder;
    this.shard = shard;
    this.tunnels = tunnels;
    forwarder.watch(this);
  }

  String shard() {
    return shard;
  }

  PipeTrackers trackers() {
    return trackers;
  }

  void add(Request request) {
    if (request.tracker != null) {
      trackers.add(request.tracker, request);
    }
    queue.add(request);
    if (wire != null && wire.isOpen()) {
      write(wire, request);
    } else if (wire == null && rest == null) {
      Shard target = Objects.requireNonNull(forwarder.routes().shard(shard));
      dialledAt = System.nanoTime();
      wire = new Wire(forwarder, this, target.masterNode());
    }
  }

  void opened(Wire opened) {
    queue.forEach(request -> write(opened, request));
  }

  void flush() {
    if (wire != null) {
      wire.flush();
    }
  }

  /** Takes one frame from the master. */
  void received(int kind, long body, int length) {
    if (kind == Frames.NOT_MINE) {
      lose(false);
    } else if (kind == Frames.PUSH) {
      if (InvalidationFrames.is(body)) {
        trackers.received(body, length);
      } else if (tunnels != null) {
        tunnels.pushed(body, length);
      }
    } else if (kind == Frames.PINNED) {
      queue.element().replaceLastWords(new String(Mem.toBytes(body, length), US_ASCII));
    } else if (kind == Frames.NO_ROOM) {
      forwarder.refuse(
          queue.remove(), CommandException.of(StoreException.Reason.OUT_OF_MEMORY).text());
    } else {
      troubledSince = 0;
      State state = kind == Frames.ERROR ? State.FAILED : State.ANSWERED;
      forwarder.answer(queue.remove(), body, length, state);
    }
  }

  /** The map has changed. */
  void reconsider() {
    Shard target = forwarder.routes().shard(shard);
    if (wire != null && (target == null || !target.master().equals(wire.master()))) {
      if (wire.isOpen()) {
        doubt();
      }
      hangUp();
      troubledSince = 0; // A new master deserves the full wait.
      lose(false);
    }
    if (rest != null) {
      retry();
    }
    if (target == null) {
      close();
    }
  }

  /** Gives up on a master that is silent, and that the sentinels have not replaced. */
  void check() {
    if (wire != null && wire.isOpen() && !trackers.isEmpty()) {
      checkTracking(wire);
    }
    Request first = queue.peek();
    if (wire == null || !wire.isOpen() || first == null) {
      return;
    }
    Shard target = forwarder.routes().shard(shard);
    boolean down = target == null || target.failingOver() || target.down().contains(wire.master());
    long quietSince = Math.max(wire.heardAt(), first.sentAt);
    long patience = down ? LONGEST_HOLD : LONGEST_DOUBT;
    if (forwarder.now() - quietSince > patience && (down || !first.command().is(Flag.BLOCKING))) {
      troubledSince = quietSince;
      lostAt = System.nanoTime();
      lose(true);
    }
  }

  /** A link that died without a word would bring no invalidation, and nobody would know. */
  private void checkTracking(Wire open) {
    trackers.dropThoseOff().forEach(tracker -> forwarder.broadcasters().withdraw(tracker, shard));
    long silence = forwarder.now() - open.heardAt();
    if (tunnels == null && silence > HEARTBEAT && queue.isEmpty()) {
      Command ping = forwarder.worker().engine().table().named("ping").orElseThrow();
      Request request = forwarder.request(ping);
      request.shard = shard;
      request.silent = true;
      request.open(2, 0, 0);
      request.addWord(ping.name());
      forwarder.send(request);
    } else if (tunnels == null && silence > 3 * HEARTBEAT && doubtedSilence != open.heardAt()) {
      doubtedSilence = open.heardAt();
      trackers.invalidateAll();
    }
  }

  void confirm() {
    if (wire != null) {
      wire.confirm();
    }
  }

  /** Lets the master answer what it can at once, as for a client that has shut its side. */
  void windUp() {
    if (wire != null) {
      wire.windUp();
    }
  }

  /** Drops the wire. {@code inDoubt} says that what was sent on it may have run. */
  void lose(boolean inDoubt) {
    long now = System.nanoTime();
    long began = wire != null && !wire.isOpen() ? dialledAt : now;
    hangUp();
    if (troubledSince == 0 || began - lostAt > CALM) {
      troubledSince = began;
      backoff.reset();
    }
    lostAt = now;
    rest = forwarder.worker().loop().schedule(this::retry, backoff.nextMillis(), MILLISECONDS);
    if (inDoubt) {
      doubt();
    }
    if (tunnels != null) {
      tunnels.broken();
    }
    if (now - troubledSince > LONGEST_HOLD) {
      String error = "MASTERDOWN shard '" + shard + "' has no master in reach";
      takeAll().forEach(request -> forwarder.refuse(request, error));
    }
  }

  void close() {
    hangUp();
    forwarder.forget(this);
    if (tunnels != null) {
      tunnels.forget(this);
    }
    takeAll().forEach(request -> forwarder.finish(request, State.LOST));
  }

  /**
   * A read cannot go again if its client's later write to that slot may have run: it would show a
   * future that the client has not reached.
   */
  private void doubt() {
    Set<Claim> written = new HashSet<>();
    Set<Backlog> writers = new HashSet<>();
    for (Request request : queue.reversed()) {
      request.doubt();
      if (Frames.has(request.frame(), Frames.RECEIPT)) {
        request.sentAt = System.nanoTime(); // However long it waited, it can only just have run.
      }
      Backlog client = request.client;
      if (client != null && request.writes()) {
        written.add(new Claim(client, Math.max(-1, request.slot)));
        writers.add(client);
      } else if (client != null && writers.contains(client)) {
        request.overtaken |=
            request.slot < 0
                || written.contains(new Claim(client, -1))
                || written.contains(new Claim(client, request.slot));
      }
    }
  }

  private void retry() {
    hangUp();
    long now = System.nanoTime();
    for (Request request : takeAll()) {
      boolean tooOld =
          request.isInDoubt() && request.sentAt != 0 && now - request.sentAt > LONGEST_DOUBT;
      if (tooOld || request.overtaken || isAbandoned(request)) {
        forwarder.finish(request, State.LOST);
      } else if (tunnels == null || tunnels.maySendAgain(request)) {
        forwarder.dispatch(request);
      }
    }
    if (tunnels != null) {
      tunnels.restore();
    }
  }

  private static boolean isAbandoned(Request request) {
    return request.client != null && request.client.isDoomed();
  }

  private void write(Wire to, Request request) {
    if (request.sentAt == 0) {
      request.sentAt = forwarder.now();
    }
    to.write(request.bytes);
  }

  private List<Request> takeAll() {
    List<Request> all = new ArrayList<>(queue);
    queue.clear();
    return all;
  }

  private void hangUp() {
    if (wire != null && wire.isOpen()) {
      trackers.invalidateAll();
    }
    trackers.clear();
    if (wire != null) {
      wire.close();
      wire = null;
    }
    if (rest != null) {
      rest.cancel(false);
      rest = null;
    }
  }
}

package io.holdfast.node.cluster;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.holdfast.protocol.cluster.Member;
import io.holdfast.protocol.cluster.Message;
import io.holdfast.protocol.cluster.NodeInfo;
import io.holdfast.protocol.cluster.SyncAnswer;
import org.jspecify.annotations.Nullable;

/**
 * What a master knows of one replica: its link, its pace, and the leases between them.
 *
 * <p>Lag is measured in laps, since acknowledgements do not pass through the machine. A lap starts
 * by noting the log's tail, and ends at the tick that finds it acknowledged.
 */
final class ReplicaProgress {
  private static final long NO_LINK = -1;
  private static final long SHORT_LAP = MILLISECONDS.toNanos(200);

  /** How long a replica has to catch up before writers are slowed for it. */
  private static final long UNAIDED = MILLISECONDS.toNanos(1000);

  private final Context node;
  private final Turn turn;
  private final NodeInfo info;
  private CommitPoint.Acks acks;
  private long linkId = NO_LINK;

  private long heardAt;
  private boolean refused;
  private boolean needsFullSync;
  private Message.@Nullable BeatAck lastAck;
  private long lastAckAt;
  private long lastRoundTrip;
  private long roundTrip;
  private long beatAt;
  private long leaseUntil = Long.MIN_VALUE;
  private long readsUntil = Long.MIN_VALUE;

  private long acknowledged = -1;
  private long advancedAt;
  private long linkedSince;
  private long lapTarget;
  private long lapStart;
  private long lastLap = Long.MAX_VALUE;

  ReplicaProgress(Context node, NodeInfo info, CommitPoint.Acks acks) {
    this.node = node;
    this.info = info;
    this.acks = acks;
    turn = node.turn();
    heardAt = turn.now();
    restartLaps();
    beatSoon();
  }

  NodeInfo info() {
    return info;
  }

  Member member() {
    return info.member();
  }

  CommitPoint.Acks acks() {
    return acks;
  }

  /** The end of the lease that the master holds from this replica. */
  long leaseUntil() {
    return leaseUntil;
  }

  /** The end of the read lease that this replica may hold. */
  long readsUntil() {
    return readsUntil;
  }

  boolean linked() {
    return linkId != NO_LINK;
  }

  boolean leaving() {
    return lastAck != null && lastAck.leaving();
  }

  boolean isFlushedFor(long move) {
    return lastAck != null && (lastAck.flushingFor() == null || lastAck.flushingFor() == move);
  }

  /** Whether the master can expect acknowledgements from it. */
  boolean healthy() {
    return !needsFullSync
        && (lastAck == null || !lastAck.unfit())
        && !outOfTouchFor(downAfter())
        && turn.since(lapStart) <= 5 * downAfter();
  }

  boolean outOfTouchFor(long time) {
    return refused || turn.since(heardAt) > time || turn.since(advancedAt) > time;
  }

  /** The bar sinks with time, or a replica that trails a saturated master would never join. */
  boolean caughtUp() {
    long bar = Math.min(2 * downAfter(), SHORT_LAP + turn.since(linkedSince) / 10) + roundTrip;
    return linked() && lastLap <= bar && turn.since(lapStart) <= bar;
  }

  /** Whether it has been taking the log for long enough to have caught up, were writers slower. */
  boolean overdue() {
    return linked()
        && acks.offset() >= 0
        && !outOfTouchFor(downAfter())
        && turn.since(linkedSince) > UNAIDED;
  }

  void tick(long tail, long elapsed) {
    long offset = acks.offset();
    boolean syncing = linked() && offset < 0 && !acks.waitedFor();
    if (syncing) {
      restartLaps();
    } else if (node.liveness().holdingUpLinks() || (lastAck != null && lastAck.busy())) {
      excuseLag(elapsed);
    }
    if (offset > acknowledged || offset >= lapTarget) {
      advancedAt = turn.now();
    }
    acknowledged = offset;
    if (offset >= lapTarget) {
      // The first lap of a link has no target, and so says nothing about its pace.
      lastLap = lapTarget > 0 ? turn.since(lapStart) : Long.MAX_VALUE;
      lapTarget = tail;
      lapStart = turn.now();
    }
    acks.setPatience(patience());
    boolean stuck = turn.since(advancedAt) > downAfter() || turn.since(heardAt) > 10 * downAfter();
    if (stuck && turn.since(linkedSince) > downAfter()) {
      closeLink(); // A fresh connection recovers sooner than one deep in retransmission.
    }
  }

  /** Giving up on a full sync means doing it all again, so a slow replica is not a silent one. */
  private long patience() {
    if (turn.since(heardAt) > downAfter()) {
      // Not at once: one that has just started may be heard on its link alone.
      return downAfter();
    }
    return lastAck != null && lastAck.busy() ? Long.MAX_VALUE : 5 * downAfter();
  }

  /** The master's own pause is not this replica's silence. */
  void excusePause(long pause) {
    heardAt = Math.min(turn.now(), heardAt + pause);
    excuseLag(pause);
  }

  void refused() {
    refused = true;
  }

  void heard(Message.BeatAck ack) {
    leaseUntil = Math.max(leaseUntil, ack.beatSentAt() + Leases.usable(ack.lease()));
    if (lastAck != null && ack.sentAt() < lastAck.sentAt()) {
      return;
    }
    if (lastAck == null || ack.beatSentAt() != lastAck.beatSentAt()) {
      long sample = turn.since(ack.beatSentAt());
      roundTrip = Math.min(sample, lastRoundTrip); // One late answer lengthens no lease.
      lastRoundTrip = sample;
    }
    lastAck = ack;
    lastAckAt = turn.now();
    heardAt = turn.now();
    refused = false;
    if (ack.leaving()) {
      readsUntil = Long.MIN_VALUE;
    }
  }

  private void beatSoon() {
    beatAt = turn.now() - downAfter();
  }

  /**
   * Sends a beat if one is due.
   *
   * @param mayReadUntil the latest end for its read lease
   */
  void beat(long epoch, long committed, boolean online, long mayReadUntil) {
    boolean needed = acks.waitedFor() || (caughtUp() && !info.standby());
    if (turn.since(beatAt) < (needed ? Turn.TICK * 3 / 4 : downAfter() / 4)) {
      return;
    }
    beatAt = turn.now();
    turn.send(
        info.address(),
        new Message.Beat(
            node.self(),
            member(),
            epoch,
            turn.now(),
            Leases.forMaster(roundTrip),
            grantReads(mayReadUntil),
            linked(),
            online,
            committed));
  }

  private @Nullable Long grantReads(long limit) {
    long until = Math.min(limit, lastAckAt + Leases.forReader(roundTrip));
    if (lastAck == null || leaving() || until <= turn.now()) {
      return null;
    }
    readsUntil = Math.max(readsUntil, until);
    node.copy().promise(until); // This node may be the next master too, without this replica.
    return lastAck.sentAt() + Leases.usable(until - lastAckAt);
  }

  /** A full sync or a cut empties the replica, so it must first stop counting as a copy. */
  void awaitDropBeforeFullSync() {
    needsFullSync = true;
    closeLink(); // If that request was an old one, the replica will now make a new one.
  }

  void openLink(long id, boolean fullSync, CommitPoint commits) {
    closeLink();
    linkId = id;
    linkedSince = turn.now();
    needsFullSync = false;
    if (fullSync) {
      acks = commits.newReplica();
      acknowledged = -1;
    }
    if (!acks.waitedFor()) {
      restartLaps();
    }
    beatSoon();
    turn.act(
        new NodeAction.AcceptLink(id, info, new SyncAnswer(fullSync, node.copy().history()), acks));
  }

  void linkClosed(long id) {
    if (linkId == id) {
      linkId = NO_LINK;
      beatSoon(); // If its process is gone, the refusal says so.
    }
  }

  void closeLink() {
    if (linked()) {
      turn.act(new NodeAction.CloseLink(linkId));
      linkId = NO_LINK;
    }
  }

  private void restartLaps() {
    advancedAt = turn.now();
    linkedSince = turn.now();
    lapStart = turn.now();
    lapTarget = 0;
    lastLap = Long.MAX_VALUE;
  }

  private void excuseLag(long time) {
    advancedAt = Math.min(turn.now(), advancedAt + time);
    lapStart = Math.min(turn.now(), lapStart + time);
  }

  private long downAfter() {
    return node.sentinels().downAfter();
  }
}

package io.holdfast.node.cluster;

import static java.util.Objects.requireNonNullElse;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.holdfast.protocol.cluster.Loss;
import io.holdfast.protocol.cluster.Member;
import io.holdfast.protocol.cluster.Message;
import io.holdfast.protocol.cluster.NodeInfo;
import io.holdfast.protocol.cluster.Position;
import io.holdfast.protocol.cluster.Shard;
import io.holdfast.protocol.cluster.SyncAnswer;
import io.holdfast.protocol.cluster.SyncRequest;
import io.holdfast.protocol.link.Backoff;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Follows one epoch's master: keeps a link open to it, and trades leases with it. */
final class Replica implements Role {
  private static final long FIRST_RETRY = MILLISECONDS.toNanos(4);
  private static final long LAST_RETRY = MILLISECONDS.toNanos(500);

  /** A full sync is costly for the master, and one that failed is likely to fail again. */
  private static final long FIRST_SYNC_RETRY = MILLISECONDS.toNanos(1000);

  private static final long LAST_SYNC_RETRY = MILLISECONDS.toNanos(30_000);

  private enum Link {
    NONE,
    DIALLING,
    SYNCING,
    FOLLOWING
  }

  private final Context node;
  private final Turn turn;
  private final String clusterId;
  private final long epoch;
  private final NodeInfo master;
  private Link link = Link.NONE;
  private boolean hangingUp;
  private boolean stopping;
  private boolean leaving;
  private long dialAt;
  private int failedDials;
  private int failedSyncs;
  private long syncPause;
  private @Nullable String obstacle;
  private long linkConfirmedAt;
  private Message.@Nullable Beat lastBeat;
  private Message.@Nullable BeatAck lastAck;
  private long move;
  private Message.@Nullable CutBack pendingCut;
  private boolean cutDeclined;
  private long beatAt;
  private boolean online;
  private long readsUntil = Long.MIN_VALUE;

  Replica(Context node, String clusterId, Shard shard) {
    this.node = node;
    this.clusterId = clusterId;
    turn = node.turn();
    epoch = shard.epoch();
    master = shard.masterNode();
    dialAt = turn.now();
    beatAt = turn.now();
    turn.log("Replica of " + master.address() + " in epoch " + epoch);
  }

  @Override
  public long epoch() {
    return epoch;
  }

  @Override
  public void handle(NodeEvent event) {
    switch (event) {
      case NodeEvent.Received(Message.Beat beat) -> grantLease(beat);
      case NodeEvent.Received(Message.CutBack cut) -> cutBack(cut);
      case DiskEvent.CutBackDeclined _ -> cutDeclined = true;
      case NodeEvent.Tick tick when link == Link.FOLLOWING -> node.copy().reach(tick.offset());
      case NodeEvent.Following(SyncAnswer answer) -> follow(answer);
      case NodeEvent.Synced(long offset) -> {
        link = Link.FOLLOWING;
        node.copy().exactAt(offset);
        failedSyncs = 0;
        turn.log("Full sync done");
      }
      case NodeEvent.TurnedAway(String why) -> turnedAway(why);
      case NodeEvent.ReplayFailed _ -> replayFailed();
      case NodeEvent.Stopped(long offset) -> linkEnded(offset);
      default -> {}
    }
  }

  @Override
  public void review(Shard shard, boolean nowLeaving) {
    leaving = nowLeaving;
    move = MoveCoordinator.flushingFor(shard);
    if (!node.copy().loading()) {
      node.disk().review(move != 0);
    }
    if (lastBeat != null
        && lastAck != null
        && (lastAck.unfit() != unfit() || !Objects.equals(lastAck.flushingFor(), flushingFor()))) {
      answer(lastBeat); // The master may be holding replies until it hears of this.
    }
    if (unfit()) {
      hangUp();
      return;
    }
    if (link != Link.NONE) {
      return;
    }
    if (turn.now() < dialAt) {
      turn.wakeAt(dialAt);
      return;
    }
    link = Link.DIALLING;
    linkConfirmedAt = turn.now();
    Position position = node.copy().resumablePosition();
    boolean precious = node.disk().keepsLog() && predatesLoss(shard);
    if (precious) {
      turn.act(new DiskAction.KeepOldFiles());
    }
    boolean canCutBack = node.disk().keepsLog() && !cutDeclined && !precious;
    turn.act(
        new NodeAction.Follow(
            master.address(),
            new SyncRequest(clusterId, node.self(), epoch, position, 0, canCutBack)));
  }

  @Override
  public void stop() {
    stopping = true;
    hangUp();
  }

  @Override
  public boolean stopping() {
    return stopping;
  }

  @Override
  public boolean stopped() {
    return stopping && link == Link.NONE;
  }

  @Override
  public ServingState servingState() {
    boolean reads = !leaving && node.copy().isExact() && !node.copy().loading();
    return stopping
        ? ServingState.SHUT
        : new ServingState(ServingState.Mode.REPLICA, reads ? readsUntil : Long.MIN_VALUE);
  }

  @Override
  public boolean online() {
    return online && link == Link.FOLLOWING && turn.since(beatAt) < node.sentinels().downAfter();
  }

  @Override
  public boolean upToDate() {
    return online() && beatAt == turn.now();
  }

  boolean syncing() {
    return link == Link.SYNCING;
  }

  /** Why it cannot follow its master, if it knows. */
  @Nullable String obstacle() {
    return obstacle;
  }

  /** Whether this node may hold acknowledged writes that the shard has since gone on without. */
  private boolean predatesLoss(Shard shard) {
    Position position = node.copy().position();
    return position != null
        && shard.losses().stream()
            .anyMatch(loss -> loss.kind() != Loss.Kind.POSSIBLE && loss.epoch() > position.epoch());
  }

  private boolean unfit() {
    return node.copy().loading() || node.disk().fault() != null;
  }

  private @Nullable Long flushingFor() {
    if (!node.disk().keepsLog()) {
      return null;
    }
    return node.disk().flushesEachWrite() ? move : 0;
  }

  /** The order may overtake the end of the dial that it answers, and then waits for that. */
  private void cutBack(Message.CutBack cut) {
    if (!isFromMaster(cut.master(), cut.replica(), cut.epoch())
        || unfit()
        || cutDeclined
        || !cut.from().equals(node.copy().resumablePosition())) {
      return;
    }
    if (link == Link.DIALLING) {
      pendingCut = cut;
      hangUp();
    } else if (link == Link.NONE) {
      turn.log(
          "Dropping the last "
              + (cut.from().offset() - cut.to())
              + " bytes of the log, which never committed");
      node.copy().cutBack(cut.to());
    }
  }

  private boolean isFromMaster(Member sender, Member addressee, long sentIn) {
    return !stopping
        && sentIn == epoch
        && sender.equals(master.member())
        && addressee.equals(node.self());
  }

  private void answer(Message.Beat beat) {
    lastAck =
        new Message.BeatAck(
            node.self(),
            master.member(),
            epoch,
            beat.sentAt(),
            beat.lease(),
            turn.now(),
            node.liveness().busy() || node.disk().slow(),
            leaving,
            unfit(),
            flushingFor());
    turn.send(master.address(), lastAck);
  }

  private void turnedAway(String why) {
    if (obstacle == null) {
      turn.warn("Waiting to sync: " + why);
    }
    obstacle = why;
  }

  /** It dials again with no position, and so is dropped from the set before it is wiped. */
  private void replayFailed() {
    node.copy().spoil();
    obstacle = "it cannot apply what its master sends, and its log says why";
    if (link == Link.SYNCING) {
      syncPause = Backoff.doubling(FIRST_SYNC_RETRY, LAST_SYNC_RETRY, failedSyncs++);
    }
  }

  private void grantLease(Message.Beat beat) {
    if (!isFromMaster(beat.master(), beat.replica(), beat.epoch())) {
      return;
    }
    node.copy().promise(turn.now() + beat.lease());
    answer(beat);
    if (beat.readsUntil() != null) {
      readsUntil = Math.max(readsUntil, beat.readsUntil());
    }
    if (lastBeat == null) {
      // Dials made before the master knew its role failed, and must not leave a long backoff.

      dialAt = turn.now();
      failedDials = 0;
    }
    lastBeat = beat;
    beatAt = turn.now();
    online = beat.online();
    if (link == Link.FOLLOWING) {
      // A master at the first level does not tell, and this node's log must not grow for ever.
      node.disk()
          .committed(
              Math.min(node.copy().offset(), requireNonNullElse(beat.committed(), Long.MAX_VALUE)));
    }
    if (beat.streaming()) {
      linkConfirmedAt = turn.now();
    } else if (turn.since(linkConfirmedAt) > 2 * node.sentinels().downAfter()) {
      hangUp(); // The master is there, but knows nothing of this link.
    }
  }

  private void follow(SyncAnswer answer) {
    node.copy().follow(answer);
    obstacle = null;
    link = answer.fullSync() ? Link.SYNCING : Link.FOLLOWING;
    linkConfirmedAt = turn.now();
    failedDials = 0;
    if (answer.fullSync()) {
      readsUntil = Long.MIN_VALUE;
      turn.log("Full sync from " + master.address());
    }
  }

  private void linkEnded(long offset) {
    if (link == Link.FOLLOWING) {
      node.copy().reach(offset);
    }
    link = Link.NONE;
    hangingUp = false;
    dialAt =
        turn.now() + Math.max(syncPause, Backoff.doubling(FIRST_RETRY, LAST_RETRY, failedDials++));
    syncPause = 0;
    if (pendingCut != null) {
      cutBack(pendingCut);
      pendingCut = null;
    }
  }

  private void hangUp() {
    if (link != Link.NONE && !hangingUp) {
      hangingUp = true;
      turn.act(new NodeAction.StopFollowing());
    }
  }
}

package io.holdfast.node.cluster;

import io.holdfast.protocol.Address;
import io.holdfast.protocol.cluster.Member;
import io.holdfast.protocol.cluster.Message;
import io.holdfast.protocol.cluster.NodeInfo;
import io.holdfast.protocol.cluster.NodeStatus;
import io.holdfast.protocol.cluster.Position;
import io.holdfast.protocol.cluster.Shard;
import io.holdfast.protocol.cluster.SyncRequest;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Leads one epoch.
 *
 * <p>Writes are safe because replies wait for the whole in-sync set, and any successor comes from
 * that set and has stopped acknowledging. Reads are safe because the master holds a lease from each
 * of those replicas. It begins to serve when its own promises to earlier masters have run out and
 * the set has its first record; before that, a failover could undo what it shows.
 */
final class Master implements Role {
  private enum Stage {
    APPENDING,
    WAITING,
    SERVING,
    STOPPING,
    STOPPED
  }

  private final Context node;
  private final Turn turn;
  private final String clusterId;
  private final long epoch;
  private final long promotedAt;
  private final CommitPoint commits = new CommitPoint();
  private final Map<Member, ReplicaProgress> replicas = new LinkedHashMap<>();
  private final InSyncManager inSync;
  private final MasterDisk disk;
  private final HandoverPause handover;
  private final MoveCoordinator mover;
  private Shard shard;
  private Stage stage = Stage.APPENDING;
  private boolean storedInheritance;
  private long firstRecordStart;
  private long firstRecordEnd;
  private long committed;

  Master(Context node, String clusterId, Shard shard) {
    this.node = node;
    this.clusterId = clusterId;
    this.shard = shard;
    turn = node.turn();
    epoch = shard.epoch();
    promotedAt = turn.now();
    inSync = new InSyncManager(node, commits);
    disk = new MasterDisk(node.disk(), commits, inSync);
    handover = new HandoverPause(node);
    mover = new MoveCoordinator(turn);
    meetReplicas();
    turn.log("Master of " + shard.name() + " in epoch " + epoch);
    shard.losses().stream()
        .filter(loss -> loss.epoch() == epoch)
        .forEach(loss -> turn.error("Shard " + shard.name() + " " + loss));
    disk.review(shard);
    LocalCopy copy = node.copy();
    turn.act(
        new NodeAction.Lead(epoch, !copy.hasData(), copy.provenHistory(), commits, shard.slots()));
  }

  @Override
  public long epoch() {
    return epoch;
  }

  @Override
  public void handle(NodeEvent event) {
    switch (event) {
      case NodeEvent.Received(Message.BeatAck ack) -> heard(ack);
      case NodeEvent.Refused(Address address) ->
          replicas.values().stream()
              .filter(replica -> replica.info().address().equals(address))
              .forEach(ReplicaProgress::refused);
      case NodeEvent.Leading(long start, long end) -> lead(start, end);
      case NodeEvent.Drained(long tail) -> handover.drained(tail);
      case NodeEvent.LinkClosed(long linkId) ->
          replicas.values().forEach(replica -> replica.linkClosed(linkId));
      case NodeEvent.Stopped(long offset) -> {
        node.copy().reach(offset);
        stage = Stage.STOPPED;
      }
      default -> mover.handle(event);
    }
  }

  void tick(long tail, long elapsed) {
    if (sendsLog()) {
      node.copy().reach(tail);
      if (online()) {
        committed = Math.max(committed, Math.min(tail, disk.acknowledged()));
        node.disk().committed(committed);
      }
      inSync.tick(tail);
      replicas.values().forEach(replica -> replica.tick(tail, elapsed));
    } else {
      excusePause(elapsed); // No replica can be expected to follow yet.
    }
  }

  void excusePause(long pause) {
    replicas.values().forEach(replica -> replica.excusePause(pause));
  }

  /** Returns whether the link was accepted. */
  boolean accept(NodeEvent.SyncRequested dial) {
    SyncRequest request = dial.request();
    ReplicaProgress replica = replicas.get(request.replica());
    if (!sendsLog()
        || replica == null
        || request.epoch() != epoch
        || !request.clusterId().equals(clusterId)) {
      return false;
    }
    Position position = request.position();
    boolean resumes =
        position != null
            && position.offset() >= dial.logStart()
            && node.copy().history().contains(position, dial.tail());
    if (!resumes && (replica.acks().waitedFor() || shard.countsOn(replica.member().id()))) {
      replica.awaitDropBeforeFullSync();
      return false;
    }
    if (position != null && request.canCutBack()) {
      long parting = node.copy().history().partingFrom(position).orElse(-1);
      if (parting >= dial.logStart()) {
        turn.send(
            replica.info().address(),
            new Message.CutBack(node.self(), replica.member(), epoch, position, parting));
        return false;
      }
    }
    replica.openLink(dial.linkId(), !resumes, commits);
    return true;
  }

  @Override
  public void review(Shard latest, boolean leaving) {
    if (!latest.equals(shard)) {
      shard = latest;
      meetReplicas();
    }
    inSync.review(shard, replicas.values(), online());
    disk.review(shard);
    dismissDeparted();
    storedInheritance |= sendsLog() && node.disk().stored() >= firstRecordStart;
    if (stage == Stage.WAITING) {
      beginServing();
    }
    if (online()) {
      mover.review(shard, disk.acknowledged(), disk.isFlushedForMove(shard, replicas.values()));
    }
    handover.review(shard, online() && inSync.settled(shard), disk.acknowledgedAsFarAsPossible());
    long servesUntil = servesUntil();
    for (ReplicaProgress replica : replicas.values()) {
      if (shard.lists(replica.member())) {
        // A read lease ends with the master's own, so that a successor waits out both at once.
        boolean reads = inSync.keeps(shard, replica.member());
        replica.beat(epoch, committed, online(replica), reads ? servesUntil : Long.MIN_VALUE);
      }
    }
  }

  @Override
  public void stop() {
    if (!stopping()) {
      stage = Stage.STOPPING;
      turn.act(new NodeAction.StopLeading());
    }
  }

  @Override
  public boolean stopping() {
    return stage == Stage.STOPPING || stage == Stage.STOPPED;
  }

  @Override
  public boolean stopped() {
    return stage == Stage.STOPPED;
  }

  @Override
  public ServingState servingState() {
    return online()
        ? new ServingState(
            handover.paused() ? ServingState.Mode.PAUSED : ServingState.Mode.MASTER,
            servesUntil(),
            writeBan())
        : ServingState.SHUT;
  }

  @Override
  public boolean online() {
    return stage == Stage.SERVING;
  }

  @Override
  public boolean upToDate() {
    return servesUntil() > turn.now();
  }

  NodeStatus.@Nullable InSyncRequest request() {
    return disk.request();
  }

  NodeStatus.@Nullable MoveProgress moveProgress() {
    return mover.progress();
  }

  long pausedAt() {
    return handover.readyAt();
  }

  /** Whether a replica could take over. */
  boolean hasHeir() {
    return replicas.values().stream()
        .anyMatch(replica -> inSync.keeps(shard, replica.member()) && !replica.leaving());
  }

  List<NodeView.Replica> replicas() {
    return replicas.values().stream()
        .filter(ReplicaProgress::linked)
        .map(f -> new NodeView.Replica(f.info(), online(f), f.acks().offset()))
        .toList();
  }

  private ServingState.@Nullable WriteBan writeBan() {
    int wanted = node.disk().policy().minReplicas();
    if (wanted > 0 && inSync.replicasKept(shard) < wanted) {
      return ServingState.WriteBan.NO_REPLICAS;
    }
    // Writes can wait for a handover.
    return node.disk().fault() == null || (hasHeir() && node.sentinels().inTouch())
        ? null
        : node.disk().writeBan();
  }

  private boolean online(ReplicaProgress replica) {
    return replica.info().standby() ? replica.caughtUp() : inSync.keeps(shard, replica.member());
  }

  private boolean sendsLog() {
    return stage == Stage.WAITING || stage == Stage.SERVING;
  }

  private void heard(Message.BeatAck ack) {
    ReplicaProgress replica = replicas.get(ack.replica());
    if (replica != null && ack.epoch() == epoch && ack.master().equals(node.self())) {
      replica.heard(ack);
    }
  }

  private void lead(long start, long end) {
    node.copy().lead(epoch, start, end);
    firstRecordStart = start;
    firstRecordEnd = end;
    if (stage == Stage.APPENDING) {
      stage = Stage.WAITING;
    }
  }

  private void beginServing() {
    long promisedUntil = node.copy().promisedUntil();
    if (!shard.leasesReleased() && turn.now() < promisedUntil) {
      turn.wakeAt(promisedUntil);
    } else if (disk.acknowledgedAsFarAsPossible() < firstRecordEnd) {
      turn.poll(promotedAt);
    } else {
      stage = Stage.SERVING;
    }
  }

  private long servesUntil() {
    // With a bad disk it may be online, to hand over, before its files hold all that it would show.
    long until = online() && storedInheritance ? Long.MAX_VALUE : Long.MIN_VALUE;
    for (ReplicaProgress replica : replicas.values()) {
      if (replica.acks().waitedFor()) {
        until = Math.min(until, replica.leaseUntil());
      }
    }
    return until;
  }

  private void meetReplicas() {
    shard.replicas().forEach(this::meet);
    // A member that has restarted since is waited for, in vain, until it is dropped.
    for (Member member : shard.inSync()) {
      if (!shard.lists(member)) {
        meet(shard.node(member.id()).orElseThrow().as(member));
      }
    }
  }

  private void meet(NodeInfo replica) {
    replicas.computeIfAbsent(
        replica.member(), _ -> new ReplicaProgress(node, replica, commits.newReplica()));
  }

  private void dismissDeparted() {
    if (replicas.size() >= shard.nodes().size()) {
      for (ReplicaProgress replica : List.copyOf(replicas.values())) {
        if (!shard.lists(replica.member()) && !replica.acks().waitedFor()) {
          replica.closeLink();
          replicas.remove(replica.member());
        }
      }
    }
  }
}

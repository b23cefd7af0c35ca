package io.holdfast.node.cluster;

import io.holdfast.protocol.Address;
import io.holdfast.protocol.cluster.Member;
import io.holdfast.protocol.cluster.Message;
import io.holdfast.protocol.cluster.NodeInfo;
import io.holdfast.protocol.cluster.NodeStatus;
import io.holdfast.protocol.cluster.Position;
import io.holdfast.protocol.cluster.Shard;
import io.holdfast.protocol.cluster.StreamRequest;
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
  private final CommitTracker commits = new CommitTracker();
  private final Map<Member, Follower> followers = new LinkedHashMap<>();
  private final InSyncKeeper inSync;
  private final HandoverPause handover;
  private final Mover mover;
  private Shard shard;
  private Stage stage = Stage.APPENDING;
  private long firstRecordEnd;

  Master(Context node, String clusterId, Shard shard) {
    this.node = node;
    this.clusterId = clusterId;
    this.shard = shard;
    turn = node.turn();
    epoch = shard.epoch();
    promotedAt = turn.now();
    inSync = new InSyncKeeper(node, commits);
    handover = new HandoverPause(node, commits);
    mover = new Mover(turn, commits);
    meetReplicas();
    turn.log("Master of " + shard.name() + " in epoch " + epoch);
    turn.act(new NodeAction.Lead(epoch, !node.holdings().hasData(), commits, shard.slots()));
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
          followers.values().stream()
              .filter(follower -> follower.info().address().equals(address))
              .forEach(Follower::refused);
      case NodeEvent.Leading(long start, long end) -> lead(start, end);
      case NodeEvent.Drained(long tail) -> handover.drained(tail);
      case NodeEvent.StreamClosed(long stream) ->
          followers.values().forEach(follower -> follower.streamClosed(stream));
      case NodeEvent.Stopped(long offset) -> {
        node.holdings().reach(offset);
        stage = Stage.STOPPED;
      }
      default -> mover.handle(event);
    }
  }

  void tick(long tail, long elapsed) {
    if (streams()) {
      node.holdings().reach(tail);
      inSync.tick(tail);
      followers.values().forEach(follower -> follower.tick(tail, elapsed));
    } else {
      excusePause(elapsed); // No replica can be expected to follow yet.
    }
  }

  void excusePause(long pause) {
    followers.values().forEach(follower -> follower.excusePause(pause));
  }

  /** Returns whether the stream was accepted. */
  boolean accept(NodeEvent.StreamRequested dial) {
    StreamRequest request = dial.request();
    Follower follower = followers.get(request.replica());
    if (!streams()
        || follower == null
        || request.epoch() != epoch
        || !request.clusterId().equals(clusterId)) {
      return false;
    }
    Position position = request.position();
    boolean resumes =
        position != null
            && position.offset() >= dial.logStart()
            && node.holdings().history().contains(position, dial.tail());
    if (!resumes && follower.acks().waitedFor()) {
      follower.awaitDropBeforeFullSync();
      return false;
    }
    follower.openStream(dial.stream(), !resumes, commits);
    return true;
  }

  @Override
  public void review(Shard latest, boolean leaving) {
    if (!latest.equals(shard)) {
      shard = latest;
      meetReplicas();
    }
    inSync.review(shard, followers.values(), online());
    dismissDeparted();
    if (stage == Stage.WAITING) {
      beginServing();
    }
    if (online()) {
      mover.review(shard);
    }
    handover.review(shard, online() && inSync.settled(shard));
    long servesUntil = servesUntil();
    for (Follower follower : followers.values()) {
      if (shard.lists(follower.member())) {
        // A read lease ends with the master's own, so that a successor waits out both at once.
        boolean reads = inSync.keeps(shard, follower.member());
        follower.beat(epoch, online(follower), reads ? servesUntil : Long.MIN_VALUE);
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
  public Gate gate() {
    return online()
        ? new Gate(handover.paused() ? Gate.Mode.PAUSED : Gate.Mode.MASTER, servesUntil())
        : Gate.SHUT;
  }

  @Override
  public boolean online() {
    return stage == Stage.SERVING;
  }

  NodeStatus.@Nullable InSyncRequest request() {
    return inSync.request();
  }

  NodeStatus.@Nullable MoveProgress moveProgress() {
    return mover.progress();
  }

  long pausedAt() {
    return handover.readyAt();
  }

  /** Whether a replica could take over. */
  boolean hasHeir() {
    return followers.values().stream()
        .anyMatch(follower -> inSync.keeps(shard, follower.member()) && !follower.leaving());
  }

  List<NodeView.Replica> replicas() {
    return followers.values().stream()
        .filter(Follower::streaming)
        .map(f -> new NodeView.Replica(f.info(), online(f), f.acks().offset()))
        .toList();
  }

  private boolean online(Follower follower) {
    return follower.info().standby() ? follower.caughtUp() : inSync.keeps(shard, follower.member());
  }

  private boolean streams() {
    return stage == Stage.WAITING || stage == Stage.SERVING;
  }

  private void heard(Message.BeatAck ack) {
    Follower follower = followers.get(ack.replica());
    if (follower != null && ack.epoch() == epoch && ack.master().equals(node.self())) {
      follower.heard(ack);
    }
  }

  private void lead(long start, long end) {
    node.holdings().lead(epoch, start, end);
    firstRecordEnd = end;
    if (stage == Stage.APPENDING) {
      stage = Stage.WAITING;
    }
  }

  private void beginServing() {
    long promisedUntil = node.holdings().promisedUntil();
    if (!shard.leasesReleased() && turn.now() < promisedUntil) {
      turn.wakeAt(promisedUntil);
    } else if (commits.committed() < firstRecordEnd) {
      turn.poll(promotedAt);
    } else {
      stage = Stage.SERVING;
    }
  }

  private long servesUntil() {
    long until = online() ? Long.MAX_VALUE : Long.MIN_VALUE;
    for (Follower follower : followers.values()) {
      if (follower.acks().waitedFor()) {
        until = Math.min(until, follower.leaseUntil());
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
    followers.computeIfAbsent(
        replica.member(), _ -> new Follower(node, replica, commits.newReplica()));
  }

  private void dismissDeparted() {
    if (followers.size() >= shard.nodes().size()) {
      for (Follower follower : List.copyOf(followers.values())) {
        if (!shard.lists(follower.member()) && !follower.acks().waitedFor()) {
          follower.closeStream();
          followers.remove(follower.member());
        }
      }
    }
  }
}

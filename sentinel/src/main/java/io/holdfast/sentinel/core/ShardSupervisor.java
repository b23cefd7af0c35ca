package io.holdfast.sentinel.core;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.holdfast.protocol.Address;
import io.holdfast.protocol.cluster.Change;
import io.holdfast.protocol.cluster.ClusterMap;
import io.holdfast.protocol.cluster.Loss;
import io.holdfast.protocol.cluster.Member;
import io.holdfast.protocol.cluster.Move;
import io.holdfast.protocol.cluster.NodeInfo;
import io.holdfast.protocol.cluster.NodeStatus;
import io.holdfast.protocol.cluster.Position;
import io.holdfast.protocol.cluster.Shard;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Looks after one shard: from the map and what its nodes report, proposes the next step. */
final class ShardSupervisor {
  private static final int HANDOVER_DOWN_AFTERS = 5;

  private final Turn turn;
  private final Votes votes;
  private final Proposals proposals;
  private final MapDistributor distributor;
  private final Map<Member, NodeMonitor> monitors = new LinkedHashMap<>();
  private Shard shard;
  private boolean lossyFailover;

  private int formatLevel;
  private long lastLossLogged;
  private long stepBeganAt;
  private NodeStatus.@Nullable InSyncRequest checking;
  private long checkingSince;

  ShardSupervisor(
      Turn turn, Votes votes, Proposals proposals, MapDistributor distributor, Shard shard) {
    this.distributor = distributor;
    this.turn = turn;
    this.votes = votes;
    this.proposals = proposals;
    this.shard = shard;
    stepBeganAt = turn.now();
  }

  Shard shard() {
    return shard;
  }

  Collection<NodeMonitor> monitors() {
    return monitors.values();
  }

  @Nullable NodeMonitor monitor(Member member) {
    return monitors.get(member);
  }

  /** Returns whether anything that concerns this shard has changed. */
  boolean applied(ClusterMap map, Shard latest, Address sentinel) {
    if (!monitors.isEmpty()
        && latest.equals(shard)
        && lossyFailover == map.lossyFailover()
        && formatLevel == map.level()) {
      return false;
    }
    if (latest.epoch() != shard.epoch()
        || !Objects.equals(latest.successor(), shard.successor())
        || !Objects.equals(latest.move(), shard.move())) {
      stepBeganAt = turn.now();
    }
    List<Member> downBefore = shard.down();
    shard = latest;
    lossyFailover = map.lossyFailover();
    formatLevel = map.level();
    logLosses();

    monitors.keySet().removeIf(member -> !latest.lists(member));
    for (NodeInfo node : latest.nodes()) {
      NodeMonitor monitor =
          monitors.computeIfAbsent(
              node.member(), _ -> new NodeMonitor(turn, sentinel, map.clusterId(), node));
      if (latest.down().contains(node.member()) && !downBefore.contains(node.member())) {
        monitor.markedDown();
      }
      distributor.tellOfOwn(monitor, latest);
      monitor.probeIfDue();
    }
    return true;
  }

  void review() {
    monitors.values().forEach(this::reviewHealth);
    if (shard.failingOver()) {
      new MasterElection(shard, monitors.values(), this::lost)
          .outcome(turn.since(stepBeganAt) < turn.downAfter() / 2, lossyFailover, formatLevel)
          .ifPresent(proposals::propose);
      return;
    }
    NodeMonitor master = requireNonNull(monitors.get(shard.master()));
    NodeStatus status = master.status();
    if (votes.agreeDown(master) && canReplaceMaster()) {
      beginFailover(Change.Cause.MASTER_DOWN);
      return;
    }
    if (status != null && status.request() != null) {
      reviewRequest(status.request());
    }
    reviewHandover(master);
  }

  /**
   * Whether the shard has no master, or one that cannot lead or that this sentinel cannot reach.
   */
  boolean masterless() {
    NodeMonitor master = monitors.get(shard.master());
    return shard.failingOver()
        || master == null
        || master.down()
        || master.copy().loading()
        || master.copy().defect() != null;
  }

  /** Whether a majority has given up on the master. */
  boolean hasLostMaster() {
    NodeMonitor master = monitors.get(shard.master());
    return master == null || lost(master);
  }

  /** What the master last said of the move that the map shows. */
  Optional<NodeStatus.MoveProgress> moveProgress() {
    Move move = shard.move();
    return Optional.ofNullable(monitors.get(shard.master()))
        .map(NodeMonitor::status)
        .map(NodeStatus::move)
        .filter(progress -> move != null && progress.id() == move.id());
  }

  /** Since the epoch, the handover or the move's phase last changed. */
  long sinceStepBegan() {
    return turn.since(stepBeganAt);
  }

  Optional<NodeMonitor> bestSuccessor(boolean inSyncOnly) {
    return MasterElection.bestSuccessor(
        monitors.values(),
        w ->
            !w.member().equals(shard.master())
                && (!inSyncOnly || shard.inSync().contains(w.member())));
  }

  ShardView view() {
    List<ShardView.Node> nodes = new ArrayList<>();
    for (NodeInfo node : shard.nodes()) {
      NodeMonitor monitor = requireNonNull(monitors.get(node.member()));
      boolean inSync = shard.inSync().contains(node.member());
      Position position = monitor.position();
      NodeStatus status = monitor.status();
      nodes.add(
          new ShardView.Node(
              node,
              node.id().equals(shard.master().id()),
              inSync,
              monitor.down(),
              shard.down().contains(node.member()),
              monitor.online() && (inSync || node.standby()) && !shard.failingOver(),
              position == null ? -1 : position.offset(),
              NANOSECONDS.toMillis(monitor.silence()),
              status == null ? null : status.obstacle(),
              monitor.copy(),
              monitor.dataAgeSeconds(),
              ShardTransition.obstacleToForgetting(shard, node.member()).isEmpty()));
    }
    int percent = moveProgress().map(NodeStatus.MoveProgress::percent).orElse(0);
    return new ShardView(
        shard,
        nodes,
        masterless() ? standstill().cause() : null,
        masterless() ? standstill().advice().orElse(null) : null,
        percent);
  }

  Standstill standstill() {
    return new Standstill(shard, monitors.values());
  }

  private void logLosses() {
    for (Loss loss : shard.losses()) {
      if (loss.epoch() > lastLossLogged) {
        lastLossLogged = loss.epoch();
        turn.act(new SentinelAction.LogError("Shard " + shard.name() + " " + loss));
      }
    }
  }

  private void reviewHealth(NodeMonitor monitor) {
    boolean marked = shard.down().contains(monitor.member());
    if (marked ? votes.agreeUp(monitor) : votes.agreeDown(monitor)) {
      proposals.propose(new Change.Mark(shard.name(), monitor.member(), !marked));
    }
  }

  private boolean lost(NodeMonitor monitor) {
    return votes.agreeDown(monitor) || (monitor.down() && shard.down().contains(monitor.member()));
  }

  /** With nobody to promote, a fence could only stop a master that its clients may still reach. */
  private boolean canReplaceMaster() {
    return monitors.values().stream()
        .anyMatch(
            monitor ->
                monitor.up() && (lossyFailover || shard.inSync().contains(monitor.member())));
  }

  private void beginFailover(Change.Cause cause) {
    proposals.propose(new Change.BeginFailover(shard.name(), shard.epoch(), cause));
  }

  /** If the master has lost two replicas that answer a fresh probe, the fault is on its side. */
  private void reviewRequest(NodeStatus.InSyncRequest request) {
    if (request.epoch() != shard.epoch() || request.inSyncVersion() != shard.inSyncVersion()) {
      return;
    }
    List<NodeMonitor> doubted =
        monitors.values().stream()
            .filter(w -> request.unreachable().contains(w.member()) && !w.leaving() && !lost(w))
            .toList();
    if (doubted.size() >= 2 && !request.members().containsAll(shard.inSync())) {
      if (!request.equals(checking)) {
        checking = request;
        checkingSince = turn.now();
        doubted.forEach(NodeMonitor::probe);
      }
      if (doubted.stream().filter(monitor -> monitor.answeredProbeSince(checkingSince)).count()
          >= 2) {
        beginFailover(Change.Cause.MASTER_CUT_OFF);
        return;
      }
      if (turn.since(checkingSince) < turn.downAfter()) {
        return;
      }
    }
    proposals.propose(
        new Change.SetInSync(
            shard.name(), shard.epoch(), shard.inSyncVersion(), request.members()));
  }

  private void reviewHandover(NodeMonitor master) {
    Member successor = shard.successor();
    if (successor == null) {
      if (master.leaving() && master.online()) {
        bestSuccessor(true).ifPresent(monitor -> startHandover(monitor.member()));
      }
      return;
    }
    NodeMonitor target = monitors.get(successor);
    NodeStatus status = master.status();
    if (target == null || target.leaving() || lost(target)) {
      abortHandover(successor, "its target went away");
    } else if (status != null && status.pausedAt() == shard.inSyncVersion()) {
      proposals.propose(
          new Change.CommitHandover(shard.name(), shard.epoch(), shard.inSyncVersion()));
    } else if (turn.since(stepBeganAt) > HANDOVER_DOWN_AFTERS * turn.downAfter()) {
      abortHandover(successor, "its target did not catch up in time");
    }
  }

  void startHandover(Member successor) {
    proposals.propose(
        new Change.StartHandover(shard.name(), shard.epoch(), shard.inSyncVersion(), successor));
  }

  private void abortHandover(Member successor, String reason) {
    proposals.propose(new Change.AbortHandover(shard.name(), shard.epoch(), successor, reason));
  }
}

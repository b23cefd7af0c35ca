package io.holdfast.sentinel.core;

import static java.util.concurrent.TimeUnit.SECONDS;

import io.holdfast.protocol.cluster.Change;
import io.holdfast.protocol.cluster.ClusterMap;
import io.holdfast.protocol.cluster.FormatLevel;
import io.holdfast.protocol.cluster.Message;
import io.holdfast.protocol.cluster.NodeInfo;
import io.holdfast.protocol.cluster.Shard;
import org.jspecify.annotations.Nullable;

/** Answers a node that the map does not list: proposes it, or tells it why not. */
final class Registrar {
  private static final long WARNING_INTERVAL = SECONDS.toNanos(10);

  private final Turn turn;
  private final Proposals proposals;
  private long warnedAt;

  Registrar(Turn turn, Proposals proposals) {
    this.turn = turn;
    this.proposals = proposals;
    warnedAt = turn.now() - WARNING_INTERVAL;
  }

  static boolean foreign(Message.Report report, ClusterMap map) {
    return !report.clusterId().isEmpty() && !report.clusterId().equals(map.clusterId());
  }

  void heard(Message.Report report, ClusterMap map) {
    NodeInfo node = report.node();
    String objection = objection(report, map);
    if (objection == null) {
      Change register =
          new Change.Register(
              report.shard(),
              node,
              report.status().inherits(),
              report.position() != null,
              report.level());
      objection = proposals.propose(register).orElse(null);
    }
    if (objection == null) {
      return;
    }
    turn.send(node.address(), new Message.RegistrationDenied(node.member(), objection));
    if (turn.since(warnedAt) >= WARNING_INTERVAL) {
      warnedAt = turn.now();
      turn.act(
          new SentinelAction.Warn(
              "Not registering the node at " + node.address() + ": " + objection));
    }
  }

  private static @Nullable String objection(Message.Report report, ClusterMap map) {
    NodeInfo node = report.node();
    if (foreign(report, map)) {
      return "it belongs to cluster "
          + report.clusterId()
          + ", and this is cluster "
          + map.clusterId();
    }
    if (report.level() < map.level()) {
      return FormatLevel.tooOld(report.level(), map.level());
    }
    Shard home = map.shardOf(node.id()).orElse(null);
    if (home == null) {
      return node.standby() && map.shard(report.shard()).isEmpty()
          ? "a standby cannot be a shard's first node; it joins when another has started"
          : null;
    }
    if (!home.name().equals(report.shard())) {
      return "it belongs to shard " + home.name() + "; give it that shard, or a new directory";
    }
    NodeInfo listed = home.node(node.id()).orElseThrow();
    return listed.member().incarnation() > node.member().incarnation()
        ? "a node with the same id has started since, at " + listed.address()
        : null;
  }
}

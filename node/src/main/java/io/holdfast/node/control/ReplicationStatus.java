package io.holdfast.node.control;

import io.holdfast.node.cluster.NodeView;
import io.holdfast.node.cluster.ServingState;
import io.holdfast.node.cluster.SnapshotLabel;
import io.holdfast.node.exec.Engine;
import io.holdfast.node.stats.InfoSections;
import io.holdfast.protocol.Address;
import io.holdfast.protocol.cluster.ClusterMap;
import io.holdfast.protocol.cluster.NodeInfo;
import io.holdfast.protocol.cluster.Shard;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A node's place in replication, as clients are told it, whether it is in a cluster or alone. */
public final class ReplicationStatus {
  /** A node with no role yet counts as a replica whose link is down: clients then avoid it. */
  record Now(
      boolean isMaster,
      boolean online,
      boolean syncing,
      long offset,
      List<NodeView.Replica> attached,
      Optional<Shard> shard) {

    /** Those that clients may be offered for reads. */
    List<NodeView.Replica> replicas() {
      return attached.stream().filter(replica -> !replica.node().standby()).toList();
    }

    List<NodeView.Replica> standbys() {
      return attached.stream().filter(replica -> replica.node().standby()).toList();
    }

    String masterHost() {
      return master().map(Address::host).orElse("?");
    }

    int masterPort(boolean clusterPort) {
      return shard.map(known -> portOf(known.masterNode(), clusterPort)).orElse(0);
    }

    private Optional<Address> master() {
      return shard.map(known -> known.masterNode().address());
    }
  }

  private final Engine engine;
  private final String nodeId;
  private final @Nullable ClusterAgent agent;

  public ReplicationStatus(Engine engine, String nodeId, @Nullable ClusterAgent agent) {
    this.engine = engine;
    this.nodeId = nodeId;
    this.agent = agent;
  }

  /** What a snapshot begun now would hold, or null if the node has no whole data. */
  public @Nullable SnapshotLabel saveLabel() {
    return agent == null ? SnapshotLabel.STANDALONE : agent.view().saveLabel();
  }

  /** INFO's Replication section, in the words that clients look for. */
  public void describe(InfoSections.Fields out) {
    Now now = now();
    out.put("role", now.isMaster() ? "master" : "slave");
    if (!now.isMaster()) {
      out.put("master_host", now.masterHost());
      out.put("master_port", now.masterPort(out.isForClusterPort()));
      out.put("master_link_status", now.online() ? "up" : "down");
      out.put("master_sync_in_progress", now.syncing() ? 1 : 0);
      out.put("slave_repl_offset", now.offset());
      out.put("slave_read_only", 1);
    }
    describe("slave", now.replicas(), out);
    describe("standby", now.standbys(), out);
    out.put("master_replid", now.shard().map(s -> s.master().id()).orElse(nodeId));
    out.put("master_repl_offset", now.offset());
    out.put("node_id", nodeId);
    now.shard().ifPresent(shard -> out.put("shard", shard.name()));
    now.shard().ifPresent(shard -> out.put("epoch", shard.epoch()));
  }

  /** The part of INFO's Stats section that is about replicas. */
  public void describeSyncs(InfoSections.Fields out) {
    out.put("sync_full", agent == null ? 0 : agent.senders().fullSyncs());
    out.put("sync_partial_ok", agent == null ? 0 : agent.senders().resumptions());
  }

  private static void describe(
      String kind, List<NodeView.Replica> replicas, InfoSections.Fields out) {
    out.put("connected_" + kind + "s", replicas.size());
    for (int i = 0; i < replicas.size(); i++) {
      NodeView.Replica replica = replicas.get(i);
      Address address = replica.node().address();
      String state = replica.online() ? "online" : replica.offset() < 0 ? "sync" : "catchup";
      out.put(
          kind + i,
          "ip=%s,port=%d,state=%s,offset=%d"
              .formatted(
                  address.host(),
                  portOf(replica.node(), out.isForClusterPort()),
                  state,
                  Math.max(0, replica.offset())));
    }
  }

  /** Null if the node serves as master, or is a replica that has caught up. */
  public @Nullable String whyNotReady() {
    Now now = now();
    ServingState servingState = engine.admission().servingState();
    if (servingState.mode() == ServingState.Mode.NO_ROLE) {
      return "it has no role yet";
    }
    if (now.isMaster()) {
      return now.online() && servingState.leased(System.nanoTime())
          ? null
          : "it awaits its replicas";
    }
    return now.online() ? null : "it has not caught up with a master";
  }

  /** By address, the bytes of the log that each replica past its full sync has yet to take. */
  public Map<String, Long> lag() {
    Now now = now();
    Map<String, Long> lag = new HashMap<>();
    for (NodeView.Replica replica : now.attached()) {
      if (replica.offset() >= 0) {
        lag.put(replica.node().address().toString(), Math.max(0, now.offset() - replica.offset()));
      }
    }
    return lag;
  }

  public ClusterMap map() {
    return agent == null ? ClusterMap.EMPTY : agent.view().map();
  }

  /** Each port tells only of ports of its own kind. */
  static int portOf(NodeInfo node, boolean clusterPort) {
    return clusterPort ? node.clusterPort() : node.address().port();
  }

  Now now() {
    if (agent == null) {
      return new Now(true, true, false, 0, List.of(), Optional.empty());
    }
    NodeView view = agent.view();
    return new Now(
        view.mode() == ServingState.Mode.MASTER || view.mode() == ServingState.Mode.PAUSED,
        view.online(),
        view.syncing(),
        engine.log().tail(),
        view.replicas(),
        view.map().shardOf(nodeId));
  }
}

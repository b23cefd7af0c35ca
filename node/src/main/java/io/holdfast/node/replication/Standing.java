package io.holdfast.node.replication;

import io.holdfast.node.cluster.Gate;
import io.holdfast.node.cluster.NodeView;
import io.holdfast.node.cluster.SnapshotLabel;
import io.holdfast.node.command.Engine;
import io.holdfast.node.log.ReplicationLog;
import io.holdfast.protocol.Address;
import io.holdfast.protocol.cluster.Shard;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A node's place in replication, as clients are told it, whether it is in a cluster or alone. */
public final class Standing {
  /** A node with no role yet counts as a replica whose link is down: clients then avoid it. */
  record Now(
      boolean isMaster,
      boolean online,
      boolean syncing,
      long offset,
      List<NodeView.Replica> replicas,
      Optional<Shard> shard) {

    String masterHost() {
      return master().map(Address::host).orElse("?");
    }

    int masterPort() {
      return master().map(Address::port).orElse(0);
    }

    private Optional<Address> master() {
      return shard.map(known -> known.masterNode().address());
    }
  }

  private final Engine engine;
  private final Identity identity;
  private final @Nullable ClusterAgent agent;

  public Standing(Engine engine, Identity identity, @Nullable ClusterAgent agent) {
    this.engine = engine;
    this.identity = identity;
    this.agent = agent;
  }

  /** What a snapshot begun now would hold, or null if the node has no whole data. */
  public @Nullable SnapshotLabel saveLabel() {
    return agent == null ? SnapshotLabel.STANDALONE : agent.view().saveLabel();
  }

  Now now() {
    ReplicationLog log = engine.log();
    if (agent == null || log == null) {
      return new Now(true, true, false, 0, List.of(), Optional.empty());
    }
    NodeView view = agent.view();
    return new Now(
        view.mode() == Gate.Mode.MASTER || view.mode() == Gate.Mode.PAUSED,
        view.online(),
        view.syncing(),
        log.tail(),
        view.replicas(),
        view.map().shardOf(identity.member().id()));
  }
}

package io.holdfast.node.cluster;

import io.holdfast.protocol.Address;
import io.holdfast.protocol.cluster.ClusterMap;
import io.holdfast.protocol.cluster.CopyStatus;
import io.holdfast.protocol.cluster.NodeInfo;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A node's state at one moment, for INFO, ROLE, CLUSTER and snapshots.
 *
 * @param map {@link ClusterMap#EMPTY} until the node is registered
 * @param sentinels those in touch, or else those the node was started with
 * @param online a master that has begun to serve, or a replica that has caught up and, unless it is
 *     a standby, is in sync
 * @param syncing a replica in the midst of a full sync
 * @param replicas those that a master sends its log to
 * @param saveLabel the label for a SAVE or BGSAVE begun now; null if there is no whole data to save
 * @param copy what the node tells the sentinels of its data and its disk
 */
public record NodeView(
    ClusterMap map,
    List<Address> sentinels,
    ServingState.Mode mode,
    boolean online,
    boolean syncing,
    List<Replica> replicas,
    @Nullable SnapshotLabel saveLabel,
    CopyStatus copy) {

  /** A replica as its master sees it. {@code offset} is -1 during a full sync. */
  public record Replica(NodeInfo node, boolean online, long offset) {}
}

package io.holdfast.node.cluster;

import io.holdfast.protocol.Address;
import io.holdfast.protocol.cluster.NodeInfo;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a node starts with.
 *
 * @param clusterId from the last {@link NodeAction.RememberCluster}, or empty
 * @param snapshot the label of the snapshot it has loaded, or null if its store is empty
 */
public record MachineConfig(
    NodeInfo self,
    String shard,
    List<Address> sentinels,
    String clusterId,
    @Nullable SnapshotLabel snapshot) {}

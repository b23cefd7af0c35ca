package io.holdfast.node.cluster;

import io.holdfast.protocol.Address;
import io.holdfast.protocol.cluster.NodeInfo;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a node starts with.
 *
 * @param clusterId from the last {@link NodeAction.RememberCluster}, or empty
 * @param files what its files say, or null if it has none. The shell goes on to load them.
 * @param policy as far as the node knows it. The disk acknowledges at that level from the start.
 */
public record MachineConfig(
    NodeInfo self,
    String shard,
    List<Address> sentinels,
    String clusterId,
    @Nullable StoredCopy files,
    WritePolicy policy) {}

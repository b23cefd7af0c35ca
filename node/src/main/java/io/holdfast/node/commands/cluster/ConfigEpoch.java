package io.holdfast.node.commands.cluster;

import io.holdfast.protocol.cluster.ClusterMap;
import io.holdfast.protocol.cluster.Move;
import io.holdfast.protocol.cluster.Shard;
import io.holdfast.protocol.cluster.SlotRange;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * A node's {@code cluster_my_epoch}, which rises whenever a scan of the node may have missed keys.
 *
 * <p>valkey-glide reads it before and after it scans a node. If it is the same, every slot that the
 * node then owns counts as scanned. A shard's epoch rises only with a failover, so this is the
 * version of the map in which the node was first asked after a change to its {@link Tenure}. A
 * change elsewhere in the cluster leaves it alone, since each rise costs a client a second scan.
 */
final class ConfigEpoch {
  /**
   * What must stay the same for a scan to be whole.
   *
   * @param inSyncVersion rises when slots begin to leave, which shows those that left and came
   *     back, and when a replica rejoins, perhaps with its keys in another order
   * @param arriving other nodes may tell of a move's end before this one hears of it, so its
   *     earlier phases count too
   */
  private record Tenure(
      long epoch, long inSyncVersion, List<SlotRange> slots, @Nullable Move arriving) {
    static Tenure of(Shard shard) {
      Move move = shard.move();
      boolean arriving = move != null && move.target().equals(shard.name());
      return new Tenure(
          shard.epoch(), shard.inSyncVersion(), shard.slots(), arriving ? move : null);
    }
  }

  private final String nodeId;
  private @Nullable Tenure tenure;
  private long epoch;

  ConfigEpoch(String nodeId) {
    this.nodeId = nodeId;
  }

  synchronized long in(ClusterMap map) {
    Tenure now = map.shardOf(nodeId).map(Tenure::of).orElse(null);
    if (!Objects.equals(now, tenure)) {
      tenure = now;
      // News of a node's own shard can come ahead of the map's version.
      epoch = Math.max(epoch + 1, map.version());
    }
    return epoch;
  }
}

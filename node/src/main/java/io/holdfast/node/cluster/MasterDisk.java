package io.holdfast.node.cluster;

import io.holdfast.protocol.cluster.NodeStatus;
import io.holdfast.protocol.cluster.Shard;
import java.util.Collection;
import org.jspecify.annotations.Nullable;

/**
 * What leading asks of a node's disk. The master waits for its own disk as it does for a replica,
 * but can never drop it. So a master with a bad disk hands over, or if it is the last copy refuses
 * writes.
 */
final class MasterDisk {
  private final LocalDisk disk;
  private final CommitPoint commits;
  private final InSyncManager inSync;

  MasterDisk(LocalDisk disk, CommitPoint commits, InSyncManager inSync) {
    this.disk = disk;
    this.commits = commits;
    this.inSync = inSync;
  }

  /** A shard that has replicas, and is down to this copy, must not lose writes to one power cut. */
  void review(Shard shard) {
    boolean alone = shard.inSync().size() == 1 || inSync.wantsNoReplica();
    boolean lastCopy = alone && shard.replicas().stream().anyMatch(replica -> !replica.standby());
    disk.review(lastCopy || MoveCoordinator.flushingFor(shard) != 0);
  }

  /** The last replica stays in the set until this node has flushed what it would hold alone. */
  NodeStatus.@Nullable InSyncRequest request() {
    boolean early = inSync.wantsNoReplica() && disk.owesFlush() && disk.fault() == null;
    return early ? null : inSync.request();
  }

  /** Whether the whole set flushes each write, and has flushed the earlier ones, for a move. */
  boolean isFlushedForMove(Shard shard, Collection<ReplicaProgress> replicas) {
    long move = MoveCoordinator.flushingFor(shard);
    return move != 0
        && (disk.flushesEachWrite() || !disk.keepsLog())
        && replicas.stream()
            .allMatch(replica -> !replica.acks().waitedFor() || replica.isFlushedFor(move));
  }

  /** How far the replicas and this disk all have the log. */
  long acknowledged() {
    return Math.min(commits.committed(), disk.stored());
  }

  /** The same, but without a disk that is bad. That is enough to hand over. */
  long acknowledgedAsFarAsPossible() {
    return disk.fault() == null ? acknowledged() : commits.committed();
  }
}

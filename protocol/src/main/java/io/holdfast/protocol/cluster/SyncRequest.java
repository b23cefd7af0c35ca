package io.holdfast.protocol.cluster;

import org.jspecify.annotations.Nullable;

/**
 * What a replica opens its replication link with.
 *
 * @param epoch the epoch whose master it means to follow
 * @param position where it could resume, or null if it needs a full sync
 * @param maxMemory its limit as of this dial, or 0 to go by the one that it registered with
 * @param canCutBack it would rather drop the end of its log than sync in full
 */
public record SyncRequest(
    String clusterId,
    Member replica,
    long epoch,
    @Nullable Position position,
    long maxMemory,
    boolean canCutBack) {

  public SyncRequest(String clusterId, Member replica, long epoch, @Nullable Position position) {
    this(clusterId, replica, epoch, position, 0, false);
  }

  public SyncRequest withMaxMemory(long bytes) {
    return new SyncRequest(clusterId, replica, epoch, position, bytes, canCutBack);
  }
}

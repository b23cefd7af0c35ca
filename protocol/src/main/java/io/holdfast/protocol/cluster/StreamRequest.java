package io.holdfast.protocol.cluster;

import org.jspecify.annotations.Nullable;

/**
 * What a replica opens its replication stream with.
 *
 * @param epoch the epoch whose master it means to follow
 * @param position where it could resume, or null if it needs a full sync
 */
public record StreamRequest(
    String clusterId, Member replica, long epoch, @Nullable Position position) {}

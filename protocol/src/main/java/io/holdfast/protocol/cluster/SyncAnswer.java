package io.holdfast.protocol.cluster;

/**
 * A master's acceptance of a {@link SyncRequest}.
 *
 * @param fullSync whether a full sync follows, and not the log from the replica's position
 */
public record SyncAnswer(boolean fullSync, History history) {}

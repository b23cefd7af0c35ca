package io.holdfast.node.cluster;

import io.holdfast.protocol.cluster.Durability;

/**
 * The settings that say what a write needs, as they are in force on this node.
 *
 * @param minReplicas {@code min-replicas-to-write}
 */
public record WritePolicy(Durability durability, int minReplicas) {}

package io.holdfast.node.cluster;

import io.holdfast.protocol.cluster.Member;

/** What a node's roles share with its machine. */
record Context(
    Member self,
    Turn turn,
    LocalCopy copy,
    LocalDisk disk,
    Liveness liveness,
    Sentinels sentinels) {}

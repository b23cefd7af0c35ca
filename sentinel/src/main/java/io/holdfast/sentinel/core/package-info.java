/**
 * A sentinel's decisions, free of I/O: {@link io.holdfast.sentinel.core.ClusterState} is what the
 * group replicates, and {@link io.holdfast.sentinel.core.SentinelMachine} watches the nodes and
 * proposes changes to it.
 */
@NullMarked
package io.holdfast.sentinel.core;

import org.jspecify.annotations.NullMarked;

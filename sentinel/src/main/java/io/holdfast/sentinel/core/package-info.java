/**
 * A sentinel's decisions, free of I/O: {@link io.holdfast.sentinel.core.ClusterState} is what the
 * group replicates, and {@code SentinelMachine} watches the nodes and proposes changes to it.
 */
@NullMarked
package io.holdfast.sentinel.core;

import org.jspecify.annotations.NullMarked;

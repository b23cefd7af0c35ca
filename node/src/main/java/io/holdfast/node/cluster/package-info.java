/**
 * A node's decisions about replication and failover, as a pure state machine: {@link
 * io.holdfast.node.cluster.NodeEvent}s and monotonic time in, {@link
 * io.holdfast.node.cluster.NodeAction}s out. The shell around it does all I/O.
 */
@NullMarked
package io.holdfast.node.cluster;

import org.jspecify.annotations.NullMarked;

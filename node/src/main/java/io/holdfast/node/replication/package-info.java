/**
 * The shell around the node's state machine: the control thread that drives it, and the streams
 * that carry the log from a master to its replicas.
 */
@NullMarked
package io.holdfast.node.replication;

import org.jspecify.annotations.NullMarked;

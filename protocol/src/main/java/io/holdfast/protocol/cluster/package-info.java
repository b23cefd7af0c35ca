/**
 * The cluster map, its events, and the control messages between nodes and sentinels. All are
 * immutable and travel as JSON. docs/replication.md tells how they work together.
 */
@NullMarked
package io.holdfast.protocol.cluster;

import org.jspecify.annotations.NullMarked;

/**
 * Writes many commands into a cluster, in order and exactly once, through its failovers and slot
 * moves. Start at {@link io.holdfast.ops.load.Loader}.
 */
@NullMarked
package io.holdfast.ops.load;

import org.jspecify.annotations.NullMarked;

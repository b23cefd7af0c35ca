/** The commands by which {@code holdfast import} and {@code restore} write to a shard. */
@NullMarked
package io.holdfast.node.importing;

import org.jspecify.annotations.NullMarked;

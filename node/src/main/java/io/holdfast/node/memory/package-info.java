/**
 * Off-heap memory, from the operating system up: one {@link PagePool} for the node, cut into chunks
 * by each partition's {@link Slabs}, and {@link Blocks} for values that outgrow a chunk. It knows
 * nothing of keys or commands.
 */
@NullMarked
package io.holdfast.node.memory;

import org.jspecify.annotations.NullMarked;

/**
 * The cache server. {@link Node} puts it together; dependencies run from the front ends to
 * commands, types, the store and memory.
 */
@NullMarked
package io.holdfast.node;

import org.jspecify.annotations.NullMarked;

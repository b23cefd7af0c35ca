/**
 * The X commands. Each is logged as it came, since a replica runs it at the master's time on an
 * equal stream. The exception is trimming with {@code ~}, which depends on how entries are packed.
 */
@NullMarked
package io.holdfast.node.commands.streams;

import org.jspecify.annotations.NullMarked;

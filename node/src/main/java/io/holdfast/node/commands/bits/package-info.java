/**
 * Commands that take a string as an array of bits. {@code BitCommands} declares them, and {@code
 * Bits} reads and writes runs of bits in native memory.
 */
@NullMarked
package io.holdfast.node.commands.bits;

import org.jspecify.annotations.NullMarked;

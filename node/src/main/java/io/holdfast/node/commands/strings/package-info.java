/**
 * Commands on strings: whole values, parts of them, counters and LCS. A string needs no package
 * under {@code type}, since it is the bytes of its {@code Entry}.
 */
@NullMarked
package io.holdfast.node.commands.strings;

import org.jspecify.annotations.NullMarked;

/**
 * What is known of a command without running it: its name, arity, keys and flags; the table that
 * finds it; its words and its reply.
 */
@NullMarked
package io.holdfast.node.command;

import org.jspecify.annotations.NullMarked;

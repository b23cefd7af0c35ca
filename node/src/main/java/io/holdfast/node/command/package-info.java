/**
 * How a command is declared and run: the table, arguments and replies, and the {@link Executor}
 * that locks, logs and holds. The commands themselves are in the packages below, a class to a
 * family.
 */
@NullMarked
package io.holdfast.node.command;

import org.jspecify.annotations.NullMarked;

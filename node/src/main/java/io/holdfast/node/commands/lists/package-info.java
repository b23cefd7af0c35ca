/**
 * The commands on lists: {@code ListPops} takes from their ends, with or without waiting, and
 * {@code ListCommands} does the rest. The lists themselves are in {@code type.list}.
 */
@NullMarked
package io.holdfast.node.commands.lists;

import org.jspecify.annotations.NullMarked;

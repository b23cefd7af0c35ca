/**
 * The commands on sets: {@code SetCommands} for one, and {@code SetOperations} to combine several.
 * A set is a {@code type.hash.Dictionary} with no values.
 */
@NullMarked
package io.holdfast.node.commands.sets;

import org.jspecify.annotations.NullMarked;

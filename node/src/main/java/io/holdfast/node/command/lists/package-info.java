/** The commands on lists. */
@NullMarked
package io.holdfast.node.command.lists;

import org.jspecify.annotations.NullMarked;

/** The commands on sets. */
@NullMarked
package io.holdfast.node.command.sets;

import org.jspecify.annotations.NullMarked;

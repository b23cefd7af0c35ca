/** Commands on the bits of strings. */
@NullMarked
package io.holdfast.node.command.bits;

import org.jspecify.annotations.NullMarked;

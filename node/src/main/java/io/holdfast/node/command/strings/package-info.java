/** Commands on strings. */
@NullMarked
package io.holdfast.node.command.strings;

import org.jspecify.annotations.NullMarked;

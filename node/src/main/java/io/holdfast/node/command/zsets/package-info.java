/** The sorted-set commands. */
@NullMarked
package io.holdfast.node.command.zsets;

import org.jspecify.annotations.NullMarked;

/** Commands about the node itself: INFO, CONFIG and COMMAND. */
@NullMarked
package io.holdfast.node.commands.admin;

import org.jspecify.annotations.NullMarked;

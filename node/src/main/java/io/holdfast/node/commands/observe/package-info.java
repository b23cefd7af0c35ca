/** SLOWLOG, MONITOR and the other commands that show what a node has been running. */
@NullMarked
package io.holdfast.node.commands.observe;

import org.jspecify.annotations.NullMarked;

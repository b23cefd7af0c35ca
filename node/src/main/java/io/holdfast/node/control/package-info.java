/**
 * The shell around the node's state machine: the control thread that drives it, and what carries
 * out its actions.
 */
@NullMarked
package io.holdfast.node.control;

import org.jspecify.annotations.NullMarked;

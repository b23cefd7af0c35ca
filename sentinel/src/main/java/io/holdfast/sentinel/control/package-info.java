/**
 * The shell around the decisions in {@code core}: the loop that drives them, the view that it
 * publishes to other threads, and the recovery of a lost group.
 */
@NullMarked
package io.holdfast.sentinel.control;

import org.jspecify.annotations.NullMarked;

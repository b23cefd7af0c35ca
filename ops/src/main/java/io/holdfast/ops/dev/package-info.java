/**
 * {@code holdfast dev}: a whole cluster of real processes on one machine. A {@code Plan} says
 * which, {@code Children} runs them, and {@code Supervision} waits for them and restarts those that
 * die.
 */
@NullMarked
package io.holdfast.ops.dev;

import org.jspecify.annotations.NullMarked;

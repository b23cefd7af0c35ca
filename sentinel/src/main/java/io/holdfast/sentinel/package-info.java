/**
 * The sentinel process: {@link io.holdfast.sentinel.Sentinel} starts it. This package has the loop
 * that drives the decisions in {@code core}, and the port on which it behaves as Redis Sentinel.
 */
@NullMarked
package io.holdfast.sentinel;

import org.jspecify.annotations.NullMarked;

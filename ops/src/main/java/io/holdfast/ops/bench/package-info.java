/** The load generator behind {@code holdfast bench} and the comparisons with peers. */
@NullMarked
package io.holdfast.ops.bench;

import org.jspecify.annotations.NullMarked;

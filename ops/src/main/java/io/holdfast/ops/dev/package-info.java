/** {@code holdfast dev}: a whole cluster of real processes on one machine. */
@NullMarked
package io.holdfast.ops.dev;

import org.jspecify.annotations.NullMarked;

/** The run from which the JDK records its ahead-of-time cache: see {@code holdfast --train}. */
@NullMarked
package io.holdfast.ops.training;

import org.jspecify.annotations.NullMarked;

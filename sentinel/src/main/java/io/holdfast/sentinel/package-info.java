/** The sentinel process. {@link io.holdfast.sentinel.Sentinel} puts the packages below together. */
@NullMarked
package io.holdfast.sentinel;

import org.jspecify.annotations.NullMarked;

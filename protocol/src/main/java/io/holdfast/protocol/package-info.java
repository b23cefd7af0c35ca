/** Small values and helpers that every Holdfast process and client shares. */
@NullMarked
package io.holdfast.protocol;

import org.jspecify.annotations.NullMarked;

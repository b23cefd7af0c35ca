/** {@code holdfast top}: hot keys, big keys, memory by prefix and busy clients. */
@NullMarked
package io.holdfast.ops.top;

import org.jspecify.annotations.NullMarked;

/** Strings. The store itself chooses where their bytes lie. */
@NullMarked
package io.holdfast.node.value.string;

import org.jspecify.annotations.NullMarked;

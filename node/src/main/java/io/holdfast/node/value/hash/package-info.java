/** Hashes, and the dictionary that they share with sets. */
@NullMarked
package io.holdfast.node.value.hash;

import org.jspecify.annotations.NullMarked;

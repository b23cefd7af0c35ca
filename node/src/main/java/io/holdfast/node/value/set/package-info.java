/** Sets, and operations on several. A set is a dictionary with no values. */
@NullMarked
package io.holdfast.node.value.set;

import org.jspecify.annotations.NullMarked;

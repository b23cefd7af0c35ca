/** Operations on several sets. A set itself is a dictionary with no values. */
@NullMarked
package io.holdfast.node.value.set;

import org.jspecify.annotations.NullMarked;

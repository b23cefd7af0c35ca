/** The one list of the value types. */
@NullMarked
package io.holdfast.node.value.types;

import org.jspecify.annotations.NullMarked;

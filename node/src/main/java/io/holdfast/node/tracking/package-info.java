/** Which clients cache which keys, and telling them when those change. */
@NullMarked
package io.holdfast.node.tracking;

import org.jspecify.annotations.NullMarked;

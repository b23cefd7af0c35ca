/**
 * The cache server. {@link Node} puts it together, and {@link Proxy} the same with no data. Both
 * start from a {@code ServerCore}. docs/architecture.md draws the packages below this one.
 */
@NullMarked
package io.holdfast.node;

import org.jspecify.annotations.NullMarked;

/**
 * What is inside the values. Each collection has a package below this one, which knows the store
 * and no protocol.
 */
@NullMarked
package io.holdfast.node.value;

import org.jspecify.annotations.NullMarked;

/**
 * SORT and SORT_RO. {@code Sources} copies the elements out, a {@code Pattern} finds their weights,
 * and {@code Rows} sorts them off the heap.
 */
@NullMarked
package io.holdfast.node.commands.sort;

import org.jspecify.annotations.NullMarked;

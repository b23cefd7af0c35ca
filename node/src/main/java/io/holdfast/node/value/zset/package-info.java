/**
 * Sorted sets: packed when small, a member table and a B+ tree when large, and the operations that
 * combine them.
 */
@NullMarked
package io.holdfast.node.value.zset;

import org.jspecify.annotations.NullMarked;

/** The hash table inside every large hash, set and sorted set. */
@NullMarked
package io.holdfast.node.value.table;

import org.jspecify.annotations.NullMarked;

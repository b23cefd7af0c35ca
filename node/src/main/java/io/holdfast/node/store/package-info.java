/**
 * The keys: partitions, their indexes and items, expiry, eviction and snapshots. Commands reach it
 * through a {@link Keyspace} and its {@link Entry entries}. It knows no protocol, no network and
 * nothing of what is inside a value.
 */
@NullMarked
package io.holdfast.node.store;

import org.jspecify.annotations.NullMarked;

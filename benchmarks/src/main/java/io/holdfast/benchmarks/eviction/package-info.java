/** Compares the store's eviction with exact LRU, on generated workloads. */
@NullMarked
package io.holdfast.benchmarks.eviction;

import org.jspecify.annotations.NullMarked;

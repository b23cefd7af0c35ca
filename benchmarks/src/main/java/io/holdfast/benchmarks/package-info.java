/**
 * The command behind {@code benchmarks/run}, which measures Holdfast beside its peers and writes
 * docs/performance.md.
 */
@NullMarked
package io.holdfast.benchmarks;

import org.jspecify.annotations.NullMarked;

/**
 * Runs Holdfast and its peers side by side, each on one core, and prints the tables of
 * docs/performance.md.
 */
@NullMarked
package io.holdfast.benchmarks.peers;

import org.jspecify.annotations.NullMarked;

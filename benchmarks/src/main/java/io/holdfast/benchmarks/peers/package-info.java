/** Starts Holdfast and its peers as processes, each on a known core, alone or in clusters. */
@NullMarked
package io.holdfast.benchmarks.peers;

import org.jspecify.annotations.NullMarked;

/** Counts and timings of commands, the slow log, MONITOR and the sections of INFO. */
@NullMarked
package io.holdfast.node.stats;

import org.jspecify.annotations.NullMarked;

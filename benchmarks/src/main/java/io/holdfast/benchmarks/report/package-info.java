/**
 * Turns figures into the tables and charts of the performance page. It knows nothing of servers.
 */
@NullMarked
package io.holdfast.benchmarks.report;

import org.jspecify.annotations.NullMarked;

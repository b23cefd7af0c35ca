/**
 * What commands ran and how long they took: statistics, the slow log and MONITOR. Each thread
 * writes its own {@code Tally}, and {@code Statistics} adds them up on request.
 */
@NullMarked
package io.holdfast.node.command.observe;

import org.jspecify.annotations.NullMarked;

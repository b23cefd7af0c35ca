/** What commands ran and how long they took: statistics, the slow log and MONITOR. */
@NullMarked
package io.holdfast.node.command.observe;

import org.jspecify.annotations.NullMarked;

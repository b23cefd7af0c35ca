/** HyperLogLogs: strings in Redis's own format, so that one passes between the two unchanged. */
@NullMarked
package io.holdfast.node.commands.hyperloglog;

import org.jspecify.annotations.NullMarked;

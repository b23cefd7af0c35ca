/** The replication log: every change, as the RESP command that replays it. */
@NullMarked
package io.holdfast.node.log;

import org.jspecify.annotations.NullMarked;

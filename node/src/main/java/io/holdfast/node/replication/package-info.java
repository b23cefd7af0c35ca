/**
 * Log shipping: a master's {@link LogSender} for each replica, and a replica's {@link LogReceiver}.
 */
@NullMarked
package io.holdfast.node.replication;

import org.jspecify.annotations.NullMarked;

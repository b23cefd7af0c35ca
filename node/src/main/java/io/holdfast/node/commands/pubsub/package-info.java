/**
 * Channels, patterns and keyspace notifications. The {@code Broker} knows who listens to what. A
 * message goes through the replication log, so it reaches the replicas' subscribers too.
 */
@NullMarked
package io.holdfast.node.commands.pubsub;

import org.jspecify.annotations.NullMarked;

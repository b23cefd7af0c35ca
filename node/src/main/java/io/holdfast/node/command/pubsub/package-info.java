/** Channels, patterns and keyspace notifications. */
@NullMarked
package io.holdfast.node.command.pubsub;

import org.jspecify.annotations.NullMarked;

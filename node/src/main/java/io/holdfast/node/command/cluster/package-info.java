/** What a Redis Cluster client asks about the cluster, answered from the map. */
@NullMarked
package io.holdfast.node.command.cluster;

import org.jspecify.annotations.NullMarked;

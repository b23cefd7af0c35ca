/** What a Redis Cluster client asks about the cluster, answered from the map. */
@NullMarked
package io.holdfast.node.commands.cluster;

import org.jspecify.annotations.NullMarked;

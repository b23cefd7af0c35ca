/** Places on the Earth, kept as the members of a sorted set whose scores are their geohashes. */
@NullMarked
package io.holdfast.node.commands.geo;

import org.jspecify.annotations.NullMarked;

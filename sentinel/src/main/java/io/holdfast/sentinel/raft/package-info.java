/**
 * Apache Ratis, embedded: its settings, the state machine that holds the cluster map, and a
 * transport over Holdfast's own links. No Ratis type leaves this package.
 */
@NullMarked
package io.holdfast.sentinel.raft;

import org.jspecify.annotations.NullMarked;

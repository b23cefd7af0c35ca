/**
 * Connections between Holdfast's own processes, on the ports that clients use too.
 *
 * <p>{@link io.holdfast.protocol.link.LinkDialer} and {@link
 * io.holdfast.protocol.link.LinkAcceptor} prove the cluster secret to each other, trade one JSON
 * message each way and hand over the bare channel. {@link io.holdfast.protocol.link.Peers} builds
 * on them to keep message links to a changing set of processes.
 */
@NullMarked
package io.holdfast.protocol.link;

import org.jspecify.annotations.NullMarked;

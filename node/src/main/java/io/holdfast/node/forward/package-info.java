/**
 * Takes a request to the master that serves its keys, and its answer back to the client, for every
 * front end. Start at {@link io.holdfast.node.forward.Routing}.
 */
@NullMarked
package io.holdfast.node.forward;

import org.jspecify.annotations.NullMarked;

/**
 * Threads and connections, whatever the protocol: reading requests, holding replies until they may
 * leave, and keeping slow clients within bounds.
 */
@NullMarked
package io.holdfast.node.server;

import org.jspecify.annotations.NullMarked;

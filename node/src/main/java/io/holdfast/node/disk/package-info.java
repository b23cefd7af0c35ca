/**
 * A node's files: a snapshot and the segments of the log after it. {@link
 * io.holdfast.node.disk.Storage} runs them, on threads of their own, and the state machines of
 * {@code cluster} decide what their contents and their faults mean.
 */
@NullMarked
package io.holdfast.node.disk;

import org.jspecify.annotations.NullMarked;

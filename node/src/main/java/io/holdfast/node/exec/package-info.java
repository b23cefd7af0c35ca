/**
 * Running a command. The {@link Executor} takes its locks, checks that the node may serve it, gives
 * its handler a {@link Call} and logs what it did. The {@link Engine} is what all threads share.
 */
@NullMarked
package io.holdfast.node.exec;

import org.jspecify.annotations.NullMarked;

/**
 * The store as a sequence of commands: writing one under load, replaying one, and comparing
 * digests.
 */
@NullMarked
package io.holdfast.node.snapshot;

import org.jspecify.annotations.NullMarked;

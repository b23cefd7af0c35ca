/**
 * {@code holdfast backup} and {@code holdfast restore}. A backup is a directory with a {@link
 * io.holdfast.ops.backup.Manifest} and, for each shard, the commands of its master's snapshot.
 */
@NullMarked
package io.holdfast.ops.backup;

import org.jspecify.annotations.NullMarked;

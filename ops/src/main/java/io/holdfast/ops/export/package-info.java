/** {@code holdfast export}: writes a cluster's data as a file that Redis and Valkey load. */
@NullMarked
package io.holdfast.ops.export;

import org.jspecify.annotations.NullMarked;

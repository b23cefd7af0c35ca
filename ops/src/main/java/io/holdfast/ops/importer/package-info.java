/** {@code holdfast import}: copies a running Redis or Valkey with each type's own commands. */
@NullMarked
package io.holdfast.ops.importer;

import org.jspecify.annotations.NullMarked;

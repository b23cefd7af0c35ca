/**
 * {@code holdfast import}: brings in the data of Redis or Valkey. Every way in yields values in
 * their RDB form, which {@code Rebuilder} turns into commands for a {@code Loader}.
 *
 * <pre>
 * FileImport      an RDB file, or an append-only directory
 * ScanImport      a running server, by SCAN and DUMP
 * Following       a running server, as its replica
 * </pre>
 */
@NullMarked
package io.holdfast.ops.importer;

import org.jspecify.annotations.NullMarked;

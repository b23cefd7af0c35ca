/**
 * RDB, the format in which Redis and Valkey keep files, send full syncs and answer {@code DUMP}.
 * This package knows nothing of the store.
 *
 * <p>A value is a sequence of calls on a {@link io.holdfast.node.rdb.ValueVisitor}, whatever its
 * encoding, and a file is a sequence of calls on an {@link io.holdfast.node.rdb.RdbVisitor}.
 * Readers make those calls and writers receive them, so a reader can be given a writer.
 *
 * <pre>{@code
 * // A file, the base of an append-only directory, or a full sync.
 * try (RdbReader reader = new RdbReader(in)) {
 *   reader.read(visitor);
 *   InputStream commands = reader.remainder();
 * }
 *
 * // RESTORE: the first pass refuses a bad payload, so the second cannot fail halfway.
 * DumpPayload payload = DumpPayload.open(slice, maxBytes);
 * DumpPayload.Summary summary = payload.validate();
 * payload.read(visitor);
 *
 * // DUMP.
 * try (DumpWriter dump = new DumpWriter(Dialect.VALKEY)) {
 *   dump.begin(RdbType.SET);
 *   dump.element(slice.set(address, length));
 *   dump.end();
 *   Slice bytes = dump.finish();
 * }
 *
 * // A whole file.
 * try (RdbWriter file = new RdbWriter(channel, Dialect.REDIS)) {
 *   file.key(0, key, NONE, NONE, NONE);
 *   DumpPayload.open(slice, maxBytes).read(file);
 *   RdbVersion version = file.finish();
 * }
 * }</pre>
 *
 * <p>Readers take Redis's versions 1 to 14 (up to Redis 8.8) and Valkey's version 80 (Valkey 9).
 * They throw {@link io.holdfast.node.rdb.RdbException} for damage and for what Holdfast has no
 * counterpart of: anything of a module's, Redis's arrays, a stream's idempotent producers or
 * entries released by {@code XNACK}, and a Valkey slot import that was under way. They pass over
 * only what holds no data: hints of table sizes, and the settings and counters of idempotent
 * producers in a stream that has none.
 *
 * <p>Writers use the oldest version that holds what they were given: 6 (Redis 2.8) for the five
 * classic types, 9 with idle times or frequencies, 10 with functions, and 11 with streams. Redis
 * 7.2 and all its successors load those. Two things force a choice of {@link
 * io.holdfast.node.rdb.Dialect}: field TTLs (version 12 or 80), and a stream's field or value of
 * exactly 16,378, 2,097,146 or 268,435,450 bytes, which older servers would misread (14 or 80).
 * Writers do not compress.
 *
 * <p>Buffers are native, grow only as bytes arrive, and are reused, so an element makes no garbage.
 * A reader holds one element or packed node, of at most 1 GB, and one consumer group's pending
 * entries. Each reader and writer belongs to the thread that made it, and must be closed.
 */
@NullMarked
package io.holdfast.node.rdb;

import org.jspecify.annotations.NullMarked;

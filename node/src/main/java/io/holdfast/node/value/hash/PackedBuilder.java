package io.holdfast.node.value.hash;

import io.holdfast.node.memory.Mem;
import io.holdfast.node.rdb.DumpPayload;
import io.holdfast.node.rdb.RdbType;
import io.holdfast.node.rdb.Slice;
import io.holdfast.node.store.Entry;
import io.holdfast.node.store.Type;
import io.holdfast.node.value.Packed;
import io.holdfast.node.value.ValueBuilder;

/**
 * Lays a small payload down as a packed {@link Dictionary} in one go. Its members are known to
 * differ, so none is looked for, and the item is not moved as it grows.
 */
public final class PackedBuilder extends ValueBuilder {
  private final Entry entry;
  private final long value;
  private long end;

  /** The payload is that of a set or hash, and {@link #suits}. */
  public PackedBuilder(Entry absent, Type type, DumpPayload.Summary payload) {
    entry = absent;
    value = absent.put(type, Dictionary.COUNT_BYTES + (int) mostBytes(payload), Entry.NEVER);
    end = value + Dictionary.COUNT_BYTES;
    Mem.putByte(value, (int) payload.elements());
  }

  public static boolean suits(DumpPayload.Summary payload) {
    return payload.type() != RdbType.HASH_WITH_TTLS
        && payload.elements() <= Dictionary.MOST_PACKED
        && mostBytes(payload) <= Dictionary.LONGEST_PACKED;
  }

  private static long mostBytes(DumpPayload.Summary payload) {
    long strings = payload.elements() * (payload.type() == RdbType.SET ? 1 : 2);
    return payload.bytes() + strings + payload.bytes() / Packed.LONG_FORM * Integer.BYTES;
  }

  @Override
  public void element(Slice element) {
    end = Packed.write(end, element.address(), element.length());
  }

  @Override
  public void field(Slice name, Slice fieldValue, long expiresAt) {
    element(name);
    element(fieldValue);
  }

  @Override
  public void end() {
    entry.resize((int) (end - value));
  }
}

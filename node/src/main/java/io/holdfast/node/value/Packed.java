package io.holdfast.node.value;

import io.holdfast.node.memory.Mem;
import io.holdfast.node.store.Entry;

/**
 * Elements laid end to end, each known by its address.
 *
 * <pre>
 * Element: | length: 1 | bytes |   or, from 255 bytes up,   | 255 | length: 4 | bytes |
 * </pre>
 */
public final class Packed {
  /** The first byte of an element with a four-byte length. */
  public static final int LONG_FORM = 0xff;

  private Packed() {}

  /** The room that an element of this length takes. */
  public static int size(int length) {
    return lengthBytes(length) + length;
  }

  /** The room that a length takes. */
  public static int lengthBytes(int length) {
    return length < LONG_FORM ? 1 : 1 + Integer.BYTES;
  }

  /** Writes an element and returns the address after it. */
  public static long write(long element, long from, int length) {
    Mem.putByte(element, Math.min(length, LONG_FORM));
    if (length >= LONG_FORM) {
      Mem.putInt(element + 1, length);
    }
    Mem.copy(from, element + lengthBytes(length), length);
    return element + size(length);
  }

  public static int length(long element) {
    int length = Mem.getUnsignedByte(element);
    return length < LONG_FORM ? length : Mem.getInt(element + 1);
  }

  public static long bytes(long element) {
    return element + lengthBytes(Mem.getUnsignedByte(element));
  }

  public static long next(long element) {
    return element + size(length(element));
  }

  public static boolean is(long element, long address, int length) {
    return length(element) == length && Mem.equal(element + lengthBytes(length), address, length);
  }

  /**
   * Replaces a stretch of a packed value with undefined bytes.
   *
   * @return the value's address, which may have changed
   */
  public static long splice(Entry entry, int offset, int removed, int added) {
    if (added == removed) {
      entry.modified();
      return entry.valueAddress();
    }
    int after = entry.valueLength() - offset - removed;
    long value = added > removed ? entry.resize(offset + added + after) : entry.valueAddress();
    if (after > 0) {
      Mem.copy(value + offset + removed, value + offset + added, after);
    }
    return added < removed ? entry.resize(offset + added + after) : value;
  }
}

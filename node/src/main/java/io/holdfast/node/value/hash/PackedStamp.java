package io.holdfast.node.value.hash;

import io.holdfast.node.memory.Mem;
import io.holdfast.node.value.Packed;

/**
 * A field's expiry in a packed hash, which follows the field's value. It starts as an element of a
 * negative length would, so it cannot be taken for the next field.
 *
 * <pre>
 * | 255 | high half of the epoch ms, with the sign bit set: 4 | low half: 4 |
 * </pre>
 */
final class PackedStamp {
  static final int BYTES = 1 + Long.BYTES;

  private PackedStamp() {}

  /** The address is that of a stamp or of an element. */
  static boolean isAt(long address) {
    return Mem.getUnsignedByte(address) == Packed.LONG_FORM && Mem.getInt(address + 1) < 0;
  }

  static long read(long stamp) {
    return Long.rotateLeft(Mem.getLong(stamp + 1), Integer.SIZE) & Long.MAX_VALUE;
  }

  static void write(long stamp, long expiry) {
    Mem.putByte(stamp, Packed.LONG_FORM);
    Mem.putLong(stamp + 1, Long.rotateLeft(expiry | Long.MIN_VALUE, Integer.SIZE));
  }
}

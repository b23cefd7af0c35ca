package io.holdfast.node.commands.bits;

import io.holdfast.node.memory.Mem;

/** Runs of bits in native memory. Bit 0 is the top bit of the first byte, as Redis numbers them. */
final class Bits {
  private Bits() {}

  /** Reads 1 to 64 bits as an unsigned number. Bits beyond the string's end are zero. */
  static long get(long string, int length, long offset, int width) {
    long value = 0;
    for (long bit = offset; bit < offset + width; ) {
      int skipped = (int) (bit & 7);
      int taken = (int) Math.min(8 - skipped, offset + width - bit);
      int whole = bit >>> 3 < length ? Mem.getUnsignedByte(string + (bit >>> 3)) : 0;
      value = value << taken | (whole >>> (8 - skipped - taken) & ((1 << taken) - 1));
      bit += taken;
    }
    return value;
  }

  /** Writes the low {@code width} bits of a number. */
  static void put(long string, long offset, int width, long value) {
    for (long bit = offset; bit < offset + width; ) {
      int skipped = (int) (bit & 7);
      int taken = (int) Math.min(8 - skipped, offset + width - bit);
      int shift = 8 - skipped - taken;
      int mask = ((1 << taken) - 1) << shift;
      long at = string + (bit >>> 3);
      bit += taken;
      int part = (int) (value >>> (offset + width - bit)) << shift;
      Mem.putByte(at, (Mem.getByte(at) & ~mask) | (part & mask));
    }
  }

  /** Counts the ones from bit {@code first} to bit {@code last}, which must not be before it. */
  static long count(long string, long first, long last) {
    long from = string + (first >>> 3);
    long to = string + (last >>> 3);
    int before = Mem.getUnsignedByte(from) & ~(0xff >>> (first & 7));
    int after = Mem.getUnsignedByte(to) & (0x7f >>> (last & 7));
    return count(from, (int) (to - from + 1)) - Integer.bitCount(before) - Integer.bitCount(after);
  }

  private static long count(long bytes, int length) {
    int words = length >>> 3;
    long ones = Long.bitCount(Mem.getPartialLong(bytes + 8L * words, length & 7));
    for (int i = 0; i < words; i++) {
      ones += Long.bitCount(Mem.getLong(bytes + 8L * i));
    }
    return ones;
  }

  /** Returns the first position from {@code first} to {@code last} that holds this bit, or -1. */
  static long find(long string, long first, long last, boolean one) {
    long dull = one ? 0 : -1;
    int length = (int) (last >>> 3) + 1;
    int at = (int) (first >>> 3);
    int found = (Mem.getByte(string + at) ^ (int) dull) & (0xff >>> (first & 7));
    if (found == 0) {
      at++;
      while (at + 8 <= length && Mem.getLong(string + at) == dull) {
        at += 8;
      }
      while (at < length && Mem.getByte(string + at) == dull) {
        at++;
      }
      if (at == length) {
        return -1;
      }
      found = (Mem.getByte(string + at) ^ (int) dull) & 0xff;
    }
    long position = 8L * at + Integer.numberOfLeadingZeros(found << 24);
    return position <= last ? position : -1;
  }
}

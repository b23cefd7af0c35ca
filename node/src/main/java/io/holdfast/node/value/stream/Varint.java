package io.holdfast.node.value.stream;

import io.holdfast.node.memory.Mem;

/** Unsigned numbers at seven bits a byte, lowest first. An instance reads them in a row. */
final class Varint {
  private static final int BITS = 7;
  private static final int MORE = 1 << BITS;

  private long at;

  static int size(long value) {
    return (Long.SIZE + BITS - 1 - Long.numberOfLeadingZeros(value | 1)) / BITS;
  }

  /** Returns the address after the number. */
  static long write(long address, long value) {
    long to = address;
    long rest = value;
    for (; (rest & -MORE) != 0; rest >>>= BITS) {
      Mem.putByte(to++, (int) rest | MORE);
    }
    Mem.putByte(to, (int) rest);
    return to + 1;
  }

  void moveTo(long address) {
    at = address;
  }

  long read() {
    int first = Mem.getByte(at++);
    return first >= 0 ? first : readRest(first);
  }

  /** Passes over some bytes and returns their address. */
  long skip(int bytes) {
    at += bytes;
    return at - bytes;
  }

  private long readRest(int first) {
    long value = first & (MORE - 1);
    for (int shift = BITS, next = first; next < 0; shift += BITS) {
      next = Mem.getByte(at++);
      value |= (long) (next & (MORE - 1)) << shift;
    }
    return value;
  }
}

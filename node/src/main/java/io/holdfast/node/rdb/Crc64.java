package io.holdfast.node.rdb;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;

import java.lang.foreign.MemorySegment;

/**
 * The CRC-64 of RDB: Jones's polynomial, reflected, starting from 0, sixteen bytes at a step.
 *
 * <p>It is linear: the checksum of two equally long inputs XORed is their checksums XORed. So a
 * writer can fill in a blank that it has already summed, by {@link #afterZeros}.
 */
final class Crc64 {
  private static final long POLYNOMIAL = 0x95ac9329ac4bc9b5L;

  /** The polynomial 1. Reflected, the highest bit is the lowest power. */
  private static final long ONE = Long.MIN_VALUE;

  /** At 256 k + b, the checksum of byte b and k zeros. */
  private static final long[] TABLE = new long[2 * Long.BYTES * 256];

  static {
    for (int i = 0; i < TABLE.length; i++) {
      long crc = i < 256 ? i : TABLE[i - 256];
      for (int bit = 0; bit < Byte.SIZE; bit++) {
        crc = timesX(crc);
      }
      TABLE[i] = crc;
    }
  }

  private Crc64() {}

  static long update(long crc, MemorySegment bytes, long from, long to) {
    long at = from;
    for (; at + 2 * Long.BYTES <= to; at += 2 * Long.BYTES) {
      long second = ofWord(bytes.get(Scratch.LONG, at + Long.BYTES), 0);
      crc = second ^ ofWord(crc ^ bytes.get(Scratch.LONG, at), Long.BYTES);
    }
    for (; at < to; at++) {
      crc = TABLE[((int) crc ^ bytes.get(JAVA_BYTE, at)) & 0xff] ^ (crc >>> 8);
    }
    return crc;
  }

  /** The checksum of eight bytes and some zeros. */
  private static long ofWord(long word, int zeros) {
    long crc = 0;
    for (int k = 0; k < Long.BYTES; k++) {
      crc ^= TABLE[(zeros + 7 - k) * 256 + ((int) (word >>> (8 * k)) & 0xff)];
    }
    return crc;
  }

  /** What a checksum becomes after that many zero bytes, in logarithmic time. */
  static long afterZeros(long crc, long count) {
    long power = ONE >>> Byte.SIZE;
    for (long left = count; left != 0; left >>>= 1) {
      if ((left & 1) != 0) {
        crc = multiply(crc, power);
      }
      power = multiply(power, power);
    }
    return crc;
  }

  private static long multiply(long a, long b) {
    long product = 0;
    for (long term = ONE; term != 0; term >>>= 1) {
      if ((a & term) != 0) {
        product ^= b;
      }
      b = timesX(b);
    }
    return product;
  }

  private static long timesX(long value) {
    return (value >>> 1) ^ (-(value & 1) & POLYNOMIAL);
  }
}

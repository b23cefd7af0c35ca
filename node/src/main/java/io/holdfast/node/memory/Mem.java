package io.holdfast.node.memory;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_INT_UNALIGNED;
import static java.lang.foreign.ValueLayout.JAVA_LONG_UNALIGNED;
import static java.lang.foreign.ValueLayout.JAVA_SHORT_UNALIGNED;

import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.lang.invoke.VarHandle;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/**
 * Reads and writes native memory by address, little-endian and unaligned.
 *
 * <p>Requests, stored values, replies and Lua's strings are all (address, length) pairs, so bytes
 * go between them with one copy or none. Every access goes through one constant segment, which the
 * JIT reduces to a plain load or store. Nothing is bounds-checked: a length that came from outside
 * must be checked before it gets here. The tests turn on {@link Shadow}, which does check.
 */
public final class Mem {
  private static final MemorySegment ALL = MemorySegment.NULL.reinterpret(Long.MAX_VALUE);
  private static final ValueLayout.OfShort SHORT =
      JAVA_SHORT_UNALIGNED.withOrder(ByteOrder.LITTLE_ENDIAN);
  private static final ValueLayout.OfInt INT =
      JAVA_INT_UNALIGNED.withOrder(ByteOrder.LITTLE_ENDIAN);
  private static final ValueLayout.OfLong LONG =
      JAVA_LONG_UNALIGNED.withOrder(ByteOrder.LITTLE_ENDIAN);
  private static final VarHandle ATOMIC_INT = INT.withByteAlignment(Integer.BYTES).varHandle();

  private static final long EACH_BYTE = 0x0101010101010101L;

  private Mem() {}

  public static byte getByte(long address) {
    if (Shadow.ON) {
      Shadow.check(address, 1);
    }
    return ALL.get(JAVA_BYTE, address);
  }

  /** Reads a byte of the pool that may be in no allocation, as a prefetch does. Never checked. */
  public static byte touch(long address) {
    return ALL.get(JAVA_BYTE, address);
  }

  public static int getUnsignedByte(long address) {
    return getByte(address) & 0xff;
  }

  public static int getUnsignedShort(long address) {
    if (Shadow.ON) {
      Shadow.check(address, Short.BYTES);
    }
    return ALL.get(SHORT, address) & 0xffff;
  }

  public static int getInt(long address) {
    if (Shadow.ON) {
      Shadow.check(address, Integer.BYTES);
    }
    return ALL.get(INT, address);
  }

  public static long getLong(long address) {
    if (Shadow.ON) {
      Shadow.check(address, Long.BYTES);
    }
    return ALL.get(LONG, address);
  }

  public static double getDouble(long address) {
    return Double.longBitsToDouble(getLong(address));
  }

  /** Stores the low 8 bits. */
  public static void putByte(long address, int value) {
    if (Shadow.ON) {
      Shadow.check(address, 1);
    }
    ALL.set(JAVA_BYTE, address, (byte) value);
  }

  /** Stores the low 16 bits. */
  public static void putShort(long address, int value) {
    if (Shadow.ON) {
      Shadow.check(address, Short.BYTES);
    }
    ALL.set(SHORT, address, (short) value);
  }

  public static void putInt(long address, int value) {
    if (Shadow.ON) {
      Shadow.check(address, Integer.BYTES);
    }
    ALL.set(INT, address, value);
  }

  /** The address must be aligned. */
  public static boolean compareAndSetInt(long address, int expected, int value) {
    if (Shadow.ON) {
      Shadow.check(address, Integer.BYTES);
    }
    return ATOMIC_INT.compareAndSet(ALL, address, expected, value);
  }

  public static void putLong(long address, long value) {
    if (Shadow.ON) {
      Shadow.check(address, Long.BYTES);
    }
    ALL.set(LONG, address, value);
  }

  public static void putDouble(long address, double value) {
    putLong(address, Double.doubleToRawLongBits(value));
  }

  /** The ranges may overlap. */
  public static void copy(long from, long to, long length) {
    if (Shadow.ON) {
      Shadow.check(from, length);
      Shadow.check(to, length);
    }
    if (length >= 16 && length <= 32) {
      long a = getLong(from);
      long b = getLong(from + 8);
      long c = getLong(from + length - 16);
      long d = getLong(from + length - 8);
      putLong(to, a);
      putLong(to + 8, b);
      putLong(to + length - 16, c);
      putLong(to + length - 8, d);
    } else if (length >= 8 && length < 16) {
      long a = getLong(from);
      long b = getLong(from + length - 8);
      putLong(to, a);
      putLong(to + length - 8, b);
    } else if (length >= 4 && length < 8) {
      int a = getInt(from);
      int b = getInt(from + length - 4);
      putInt(to, a);
      putInt(to + length - 4, b);
    } else {
      MemorySegment.copy(ALL, from, ALL, to, length);
    }
  }

  public static void copyIn(byte[] from, int offset, long to, int length) {
    if (Shadow.ON) {
      Shadow.check(to, length);
    }
    MemorySegment.copy(from, offset, ALL, JAVA_BYTE, to, length);
  }

  public static void copyOut(long from, byte[] to, int offset, int length) {
    if (Shadow.ON) {
      Shadow.check(from, length);
    }
    MemorySegment.copy(ALL, JAVA_BYTE, from, to, offset, length);
  }

  public static byte[] toBytes(long address, int length) {
    byte[] bytes = new byte[length];
    copyOut(address, bytes, 0, length);
    return bytes;
  }

  public static void fill(long address, long length, int value) {
    if (Shadow.ON) {
      Shadow.check(address, length);
    }
    ALL.asSlice(address, length).fill((byte) value);
  }

  public static boolean equal(long a, long b, int length) {
    if (Shadow.ON) {
      Shadow.check(a, length);
      Shadow.check(b, length);
    }
    if (length > 64) {
      return MemorySegment.mismatch(ALL, a, a + length, ALL, b, b + length) < 0;
    }
    if (length < 8) {
      return getPartialLong(a, length) == getPartialLong(b, length);
    }
    int last = length - 8;
    for (int i = 0; i < last; i += 8) {
      if (getLong(a + i) != getLong(b + i)) {
        return false;
      }
    }
    return getLong(a + last) == getLong(b + last);
  }

  /** Orders by unsigned bytes, and a prefix first, as {@code memcmp} does for Redis. */
  public static int compare(long a, int aLength, long b, int bLength) {
    int common = Math.min(aLength, bLength);
    int i = 0;
    while (i + 8 <= common && getLong(a + i) == getLong(b + i)) {
      i += 8;
    }
    int width = Math.min(8, common - i);
    long x = Long.reverseBytes(getPartialLong(a + i, width));
    long y = Long.reverseBytes(getPartialLong(b + i, width));
    return x != y ? Long.compareUnsigned(x, y) : Integer.compare(aLength, bLength);
  }

  /** Reads 0 to 8 bytes into the low end of a long, touching nothing beyond them. */
  public static long getPartialLong(long address, int length) {
    if (length >= 4) {
      long low = getInt(address) & 0xffffffffL;
      return low | (getInt(address + length - 4) & 0xffffffffL) << (8 * (length - 4));
    }
    long value = 0;
    for (int i = 0; i < length; i++) {
      value |= (long) getUnsignedByte(address + i) << (8 * i);
    }
    return value;
  }

  /** Returns the address of the first such byte before {@code end}, or -1. */
  public static long indexOf(long from, long end, int value) {
    long pattern = (value & 0xffL) * EACH_BYTE;
    long at = from;
    for (; at + Long.BYTES <= end; at += Long.BYTES) {
      long word = getLong(at) ^ pattern;
      long zeros = (word - EACH_BYTE) & ~word & (EACH_BYTE << 7); // The lowest is never false.
      if (zeros != 0) {
        return at + Long.numberOfTrailingZeros(zeros) / Byte.SIZE;
      }
    }
    for (; at < end; at++) {
      if (getByte(at) == (byte) value) {
        return at;
      }
    }
    return -1;
  }

  /** A view for libraries that take a ByteBuffer. It does not keep the memory alive. */
  public static ByteBuffer asByteBuffer(long address, int length) {
    if (Shadow.ON) {
      Shadow.check(address, length);
    }
    return ALL.asSlice(address, length).asByteBuffer();
  }
}

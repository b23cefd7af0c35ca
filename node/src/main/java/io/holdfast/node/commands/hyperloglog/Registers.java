package io.holdfast.node.commands.hyperloglog;

import io.holdfast.node.memory.Mem;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.stream.IntStream;

/**
 * The dense body of a sketch: 16,384 registers of six bits, the lowest bit first. An instance is a
 * working copy on the heap.
 *
 * <p>Merging never unpacks the registers. It compares all those of a long at once, in a loop that
 * the JIT vectorizes. One register in sixteen lies across two longs, so a second pass takes those,
 * with longs that start four bytes later. Each pass has masks of its registers' top bits.
 */
final class Registers {
  static final int INDEX_BITS = 14;
  static final int COUNT = 1 << INDEX_BITS;

  private static final int BITS = 6;
  static final int BYTES = COUNT * BITS / Byte.SIZE;

  private static final int MASK = (1 << BITS) - 1;
  private static final int WORDS = BYTES / Long.BYTES;
  private static final int HALF_WORD = Integer.BYTES;
  private static final long[] FIRST_PASS = new long[WORDS];
  private static final long[] SECOND_PASS = new long[WORDS];

  /** The weight at about 10^13 elements. Only beyond that is the highest rank worth counting. */
  private static final long NEARLY_FULL = 1L << 34;

  private static final VarHandle LONGS =
      MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);

  /** By the twelve bits of two registers. */
  private static final long[] PAIR_WEIGHTS =
      IntStream.range(0, 1 << (2 * BITS))
          .mapToLong(pair -> Estimator.weight(pair & MASK) + Estimator.weight(pair >>> BITS))
          .toArray();

  static {
    for (int bottom = 0; bottom < COUNT * BITS; bottom += BITS) {
      int top = bottom + BITS - 1;
      int word = bottom / Long.SIZE;
      if (top / Long.SIZE == word) {
        FIRST_PASS[word] |= 1L << (top % Long.SIZE);
      } else {
        SECOND_PASS[word] |= 1L << (top % Long.SIZE + Integer.SIZE);
      }
    }
  }

  // Each ends in a long of zeros, so that a long can be read at any byte.
  private final byte[] packed = new byte[BYTES + Long.BYTES];
  private final byte[] incoming = new byte[BYTES + Long.BYTES];
  private boolean isEmpty;

  static int offsetOf(int register) {
    return register * BITS / Byte.SIZE;
  }

  /** Raises a register where it lies, and returns whether it was lower. */
  static boolean raise(long body, int register, int rank) {
    // The two bytes that end with the register's last bit. The header comes before the first.
    int end = (register + 1) * BITS;
    int last = (end - 1) / Byte.SIZE;
    int shift = end - BITS - (last - 1) * Byte.SIZE;
    int pair = Mem.getUnsignedShort(body + last - 1);
    if ((pair >>> shift & MASK) >= rank) {
      return false;
    }
    Mem.putShort(body + last - 1, (pair & ~(MASK << shift)) | rank << shift);
    return true;
  }

  void clear() {
    isEmpty = true;
  }

  /** Zeroing waits until it is needed, since a dense body usually overwrites it all first. */
  private byte[] bytes() {
    if (isEmpty) {
      Arrays.fill(packed, (byte) 0);
      isEmpty = false;
    }
    return packed;
  }

  int get(int register) {
    return (int) from(register) & MASK;
  }

  void raise(int register, int rank) {
    byte[] all = bytes();
    int at = offsetOf(register);
    long rise = Math.max(0, rank - get(register));
    LONGS.set(all, at, read(all, at) + (rise << (register * BITS % Byte.SIZE)));
  }

  /** The first register from this one on that is not zero, or -1. */
  int nextNonZero(int first) {
    for (int i = first; i < COUNT; i += Long.BYTES) {
      int zeros = Long.numberOfTrailingZeros(from(i)) / BITS;
      if (zeros < Long.BYTES) {
        return i + zeros;
      }
    }
    return -1;
  }

  void load(long body) {
    Mem.copyOut(body, packed, 0, BYTES);
    isEmpty = false;
  }

  void store(long body) {
    Mem.copyIn(bytes(), 0, body, BYTES);
  }

  /** Raises each register to that of a dense body. */
  void merge(long body) {
    if (isEmpty) {
      load(body);
    } else {
      Mem.copyOut(body, incoming, 0, BYTES);
      merge(packed, incoming, FIRST_PASS, 0);
      merge(packed, incoming, SECOND_PASS, HALF_WORD);
    }
  }

  private static void merge(byte[] into, byte[] other, long[] tops, int offset) {
    for (int i = 0; i < WORDS; i++) {
      long top = tops[i];
      long a = read(other, offset + i * Long.BYTES);
      long b = read(into, offset + i * Long.BYTES);
      long differing = a ^ b;
      long lowBitsNoLess = (a | top) - (b & below(top)); // No register borrows from the next.
      long noLess = (lowBitsNoLess ^ ((lowBitsNoLess ^ a) & differing)) & top;
      LONGS.set(into, offset + i * Long.BYTES, b ^ (differing & (noLess | below(noLess))));
    }
  }

  long estimate() {
    byte[] all = bytes();
    long weights = 0;
    for (int at = 0; at < BYTES; at += BITS) {
      long eight = read(all, at);
      weights += weigh(eight) + weigh(eight >>> 12) + weigh(eight >>> 24) + weigh(eight >>> 36);
    }
    int zeros = COUNT - countNonZero(FIRST_PASS, 0) - countNonZero(SECOND_PASS, HALF_WORD);
    boolean isNearlyFull = zeros == 0 && Long.compareUnsigned(weights, NEARLY_FULL) < 0;
    return Estimator.estimate(zeros, weights, isNearlyFull ? countHighest() : 0);
  }

  private static long weigh(long pair) {
    return PAIR_WEIGHTS[(int) pair & (PAIR_WEIGHTS.length - 1)];
  }

  private int countNonZero(long[] tops, int offset) {
    int count = 0;
    for (int i = 0; i < WORDS; i++) {
      long word = read(packed, offset + i * Long.BYTES);
      long below = below(tops[i]);
      count += Long.bitCount((((word & below) + below) | word) & tops[i]);
    }
    return count;
  }

  private int countHighest() {
    return (int) IntStream.range(0, COUNT).filter(i -> get(i) == Estimator.HIGHEST_RANK).count();
  }

  /** At least eight registers, from this one on. */
  private long from(int register) {
    return read(bytes(), offsetOf(register)) >>> (register * BITS % Byte.SIZE);
  }

  /** The other five bits of each register whose top bit is given. */
  private static long below(long tops) {
    return tops - (tops >>> (BITS - 1));
  }

  private static long read(byte[] bytes, int at) {
    return (long) LONGS.get(bytes, at);
  }
}

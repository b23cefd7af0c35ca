package io.holdfast.node.commands.hyperloglog;

import io.holdfast.node.memory.Mem;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.stream.IntStream;

/**
 * The dense body of a sketch: 16,384 registers of six bits, the lowest bit first.
 *
 * <p>An instance is a working copy on the heap, with eight registers in the low 48 bits of each
 * long. Merging treats those eight at once, in a loop that the JIT vectorizes.
 */
final class Registers {
  static final int INDEX_BITS = 14;
  static final int COUNT = 1 << INDEX_BITS;

  private static final int BITS = 6;
  static final int BYTES = COUNT * BITS / Byte.SIZE;

  private static final int MASK = (1 << BITS) - 1;
  private static final int PER_WORD = 8;
  private static final int WORDS = COUNT / PER_WORD;

  /** The lowest bit of each register in a word, its highest, and the five below that. */
  private static final long LOW = 0x041041041041L;

  private static final long HIGH = LOW << (BITS - 1);
  private static final long BELOW_HIGH = HIGH - LOW;

  private static final VarHandle LONGS =
      MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);

  /** By the twelve bits of two registers. */
  private static final long[] PAIR_WEIGHTS =
      IntStream.range(0, 1 << (2 * BITS))
          .mapToLong(pair -> Estimator.weight(pair & MASK) + Estimator.weight(pair >>> BITS))
          .toArray();

  private final byte[] packed = new byte[BYTES + Long.BYTES];
  private final long[] words = new long[WORDS];
  private final long[] incoming = new long[WORDS];
  private boolean isEmpty;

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
    Arrays.fill(words, 0);
    isEmpty = true;
  }

  int get(int register) {
    return (int) (words[register / PER_WORD] >>> shift(register)) & MASK;
  }

  void raise(int register, int rank) {
    words[register / PER_WORD] += (long) Math.max(0, rank - get(register)) << shift(register);
    isEmpty = false;
  }

  /** The first register from this one on that is not zero, or -1. */
  int nextNonZero(int from) {
    for (int i = from; i < COUNT; i = (i | (PER_WORD - 1)) + 1) {
      long rest = words[i / PER_WORD] >>> shift(i);
      if (rest != 0) {
        return i + Long.numberOfTrailingZeros(rest) / BITS;
      }
    }
    return -1;
  }

  void load(long body) {
    unpack(body, words);
    isEmpty = false;
  }

  void store(long body) {
    for (int i = 0; i < WORDS; i++) {
      LONGS.set(packed, i * BITS, words[i]);
    }
    Mem.copyIn(packed, 0, body, BYTES);
  }

  /** Raises each register to that of a dense body. */
  void merge(long body) {
    if (isEmpty) {
      load(body);
      return;
    }
    unpack(body, incoming);
    for (int i = 0; i < WORDS; i++) {
      long a = words[i];
      long b = incoming[i];
      long lowBitsNoLess = (a | HIGH) - (b & BELOW_HIGH); // No register borrows from the next.
      long noLess = (lowBitsNoLess ^ ((lowBitsNoLess ^ a) & (a ^ b))) & HIGH;
      words[i] = b ^ ((a ^ b) & ((noLess << 1) - (noLess >>> (BITS - 1))));
    }
  }

  long estimate() {
    long weights = 0;
    for (long word : words) {
      weights += weigh(word) + weigh(word >>> 12) + weigh(word >>> 24) + weigh(word >>> 36);
    }
    return Estimator.estimate(count(0), weights, count(Estimator.HIGHEST_RANK));
  }

  private static long weigh(long pair) {
    return PAIR_WEIGHTS[(int) pair & (PAIR_WEIGHTS.length - 1)];
  }

  private int count(int rank) {
    long pattern = rank * LOW;
    int others = 0;
    for (long word : words) {
      long difference = word ^ pattern;
      others += Long.bitCount((((difference & BELOW_HIGH) + BELOW_HIGH) | difference) & HIGH);
    }
    return COUNT - others;
  }

  /** One copy first, which meets the cache misses at the memory's full speed. */
  private void unpack(long body, long[] into) {
    Mem.copyOut(body, packed, 0, BYTES);
    for (int i = 0; i < WORDS; i++) {
      into[i] = (long) LONGS.get(packed, i * BITS) & (LOW * MASK);
    }
  }

  private static int shift(int register) {
    return register % PER_WORD * BITS;
  }
}

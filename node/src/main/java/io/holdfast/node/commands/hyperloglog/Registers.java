package io.holdfast.node.commands.hyperloglog;

import io.holdfast.node.memory.Mem;
import java.util.Arrays;

/**
 * The dense body of a sketch: 16,384 registers of six bits, the lowest bit first.
 *
 * <p>An instance is a working copy on the heap, with eight registers in the low 48 bits of each
 * long. Merging and counting treat those eight at once, in loops that the JIT vectorizes.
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

  private final long[] words = new long[WORDS];
  private final long[] incoming = new long[WORDS];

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
  }

  int get(int register) {
    return (int) (words[register / PER_WORD] >>> shift(register)) & MASK;
  }

  void raise(int register, int rank) {
    words[register / PER_WORD] += (long) Math.max(0, rank - get(register)) << shift(register);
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
  }

  void store(long body) {
    for (int i = 0; i < WORDS; i += 4) {
      long at = body + (long) i * BITS;
      Mem.putLong(at, words[i] | words[i + 1] << 48);
      Mem.putLong(at + 8, words[i + 1] >>> 16 | words[i + 2] << 32);
      Mem.putLong(at + 16, words[i + 2] >>> 32 | words[i + 3] << 16);
    }
  }

  /** Raises each register to that of a dense body. */
  void merge(long body) {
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
    for (int shift = 0; shift < PER_WORD * BITS; shift += BITS) {
      weights += weigh(shift);
    }
    int zeros = count(0);
    return Estimator.estimate(
        zeros, weights - zeros * Estimator.weight(0), count(Estimator.HIGHEST_RANK));
  }

  private long weigh(int shift) {
    long sum = 0;
    for (long word : words) {
      sum += Estimator.weight(word >>> shift & MASK);
    }
    return sum;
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

  /** Each load starts two bytes early, so that the last does not pass the end. */
  private static void unpack(long body, long[] into) {
    for (int i = 0; i < WORDS; i++) {
      into[i] = Mem.getLong(body - 2 + (long) i * BITS) >>> 16;
    }
  }

  private static int shift(int register) {
    return register % PER_WORD * BITS;
  }
}

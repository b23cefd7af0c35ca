package io.holdfast.node.commands.hyperloglog;

import io.holdfast.node.memory.Mem;

/**
 * The arithmetic of a sketch, which is Redis's: elements are hashed with MurmurHash64A, and counted
 * by the improved estimator in Otmar Ertl's "New cardinality estimation algorithms for HyperLogLog
 * sketches" (arXiv:1702.01284).
 */
final class Estimator {
  private static final int RANK_BITS = Long.SIZE - Registers.INDEX_BITS;
  static final int HIGHEST_RANK = RANK_BITS + 1;

  private static final long ONE = 1L << RANK_BITS;

  private static final long SEED = 0xadc83b19L;
  private static final long MULTIPLIER = 0xc6a4a7935bd1e995L;
  private static final int MIXING_SHIFT = 47;

  /** 1 / (2 ln 2). */
  private static final double ALPHA = 0.7213475204444817;

  private Estimator() {}

  static long hash(long address, int length) {
    long hash = SEED ^ length * MULTIPLIER;
    int whole = length & -Long.BYTES;
    for (int i = 0; i < whole; i += Long.BYTES) {
      hash = (hash ^ mix(Mem.getLong(address + i) * MULTIPLIER) * MULTIPLIER) * MULTIPLIER;
    }
    if (whole < length) {
      hash = (hash ^ Mem.getPartialLong(address + whole, length - whole)) * MULTIPLIER;
    }
    return mix(mix(hash) * MULTIPLIER);
  }

  static int register(long hash) {
    return (int) hash & (Registers.COUNT - 1);
  }

  static int rank(long hash) {
    return Long.numberOfTrailingZeros(hash >>> Registers.INDEX_BITS | 1L << RANK_BITS) + 1;
  }

  /** 2 to the power of minus the rank, in fixed point. The lowest and the highest weigh nothing. */
  static long weight(int rank) {
    return rank == 0 ? 0 : ONE >>> rank;
  }

  /**
   * Returns the count.
   *
   * @param weights the unsigned sum of the weights of all the registers
   * @param highest how many registers have the highest rank
   */
  static long estimate(int zeros, long weights, int highest) {
    double m = Registers.COUNT;
    double middle = Math.abs((double) weights); // Only the greatest sum reaches the sign bit.
    double z = (m * tau((m - highest) / m) + middle) / (double) ONE + m * sigma(zeros / m);
    return Math.round(ALPHA * m * m / z);
  }

  private static double sigma(double share) {
    if (share == 1) {
      return Double.POSITIVE_INFINITY;
    }
    double x = share;
    double sum = share;
    for (double factor = 1, last = -1; sum != last; factor += factor) {
      last = sum;
      x *= x;
      sum += x * factor;
    }
    return sum;
  }

  private static double tau(double share) {
    if (share == 0 || share == 1) {
      return 0;
    }
    double x = share;
    double sum = 1 - share;
    for (double factor = 0.5, last = -1; sum != last; factor /= 2) {
      last = sum;
      x = Math.sqrt(x);
      sum -= (1 - x) * (1 - x) * factor;
    }
    return sum / 3;
  }

  private static long mix(long bits) {
    return bits ^ bits >>> MIXING_SHIFT;
  }
}

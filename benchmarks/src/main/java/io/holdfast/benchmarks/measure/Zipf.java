package io.holdfast.benchmarks.measure;

import java.util.Arrays;
import java.util.SplittableRandom;
import java.util.function.IntSupplier;

/** Skewed popularity: the chance of a rank falls as a power of it. */
public final class Zipf {
  private Zipf() {}

  /** Draws ranks from below {@code keys}, the same ones every time. */
  public static IntSupplier ranks(int keys, double exponent) {
    double[] sums = new double[keys];
    Arrays.setAll(sums, rank -> Math.pow(rank + 1.0, -exponent));
    Arrays.parallelPrefix(sums, Double::sum);
    SplittableRandom random = new SplittableRandom(1);
    return () -> Math.abs(Arrays.binarySearch(sums, random.nextDouble(sums[keys - 1])) + 1);
  }

  /**
   * Keys for a load. They are drawn beforehand, since a draw costs more than a GET, and scattered,
   * so that the popular ones were not stored side by side.
   */
  public static IntSupplier keys(int keys, double exponent) {
    IntSupplier ranks = ranks(keys, exponent);
    int[] drawn = new int[1 << 21];
    Arrays.setAll(drawn, _ -> (int) (ranks.getAsInt() * 2_654_435_761L % keys));
    int[] next = {0};
    return () -> drawn[next[0]++ & (drawn.length - 1)];
  }
}

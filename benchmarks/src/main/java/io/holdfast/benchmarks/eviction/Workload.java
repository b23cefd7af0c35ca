package io.holdfast.benchmarks.eviction;

import io.holdfast.benchmarks.measure.Zipf;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.IntSupplier;
import java.util.function.IntToLongFunction;
import java.util.function.LongToIntFunction;
import java.util.function.Supplier;

/**
 * Requests of a cache-aside application, for a cache of 32 MB.
 *
 * @param keys gives a fresh stream, from a request's number to its key
 * @param sizes from a key to the size of its value
 */
record Workload(
    String name, int requests, Supplier<IntToLongFunction> keys, LongToIntFunction sizes) {
  private static final long OTHER = 1L << 32;

  static List<Workload> all() {
    return List.of(
        new Workload(
            "skewed (Zipf 0.9)",
            2_500_000,
            () -> steady(Zipf.ranks(1_000_000, 0.9)),
            Workload::small),
        new Workload(
            "mildly skewed (Zipf 0.6)",
            2_500_000,
            () -> steady(Zipf.ranks(800_000, 0.6)),
            Workload::small),
        new Workload("skewed, a quarter one-off", 2_500_000, Workload::withScans, Workload::small),
        new Workload(
            "skewed, 50 B to 50 KB",
            600_000,
            () -> steady(Zipf.ranks(60_000, 0.9)),
            key -> 50 << scatter(key, 11)),
        new Workload(
            "small values, then 2 KB",
            2_500_000,
            Workload::shifting,
            key -> key < OTHER ? small(key) : 1500 + scatter(key, 1000)),
        new Workload("latest keys", 2_500_000, Workload::latest, _ -> 100),
        new Workload("sliding window", 2_500_000, () -> window(220_000), _ -> 100),
        new Workload("sliding window, 100 KB", 20_000, () -> window(280), _ -> 100_000),
        new Workload("read once, late", 2_000_000, () -> Workload::readLate, _ -> 100),
        new Workload("new hot set, often", 2_500_000, Workload::phases, _ -> 100),
        new Workload("loop just too large", 2_000_000, () -> i -> i % 300_000, _ -> 100));
  }

  private static IntToLongFunction steady(IntSupplier keys) {
    return _ -> keys.getAsInt();
  }

  private static IntToLongFunction withScans() {
    IntSupplier keys = Zipf.ranks(1_000_000, 0.9);
    return i -> i % 4 == 0 ? OTHER + i : keys.getAsInt();
  }

  private static IntToLongFunction shifting() {
    IntSupplier before = Zipf.ranks(2_000_000, 0.9);
    IntSupplier after = Zipf.ranks(30_000, 0.9);
    return i -> i < 1_000_000 ? before.getAsInt() : OTHER + after.getAsInt();
  }

  /** New keys keep coming, and each is asked for less the older it is. */
  private static IntToLongFunction latest() {
    SplittableRandom random = new SplittableRandom(1);
    return i -> OTHER + i / 3 - (long) (random.nextExponential() * 80_000);
  }

  private static IntToLongFunction window(int width) {
    SplittableRandom random = new SplittableRandom(1);
    return i -> i / 4 + random.nextInt(width);
  }

  /** Each key is written, then read once when most of the cache has turned over. */
  private static long readLate(int i) {
    return OTHER + (i % 2 == 0 ? i / 2 : i / 2 - 110_000);
  }

  private static IntToLongFunction phases() {
    SplittableRandom random = new SplittableRandom(1);
    return i -> (i / 500_000) * OTHER + random.nextInt(200_000);
  }

  private static int small(long key) {
    return 20 + scatter(key, 180);
  }

  private static int scatter(long key, int range) {
    return (int) (((key * 0x9e3779b97f4a7c15L) >>> 33) % range);
  }
}

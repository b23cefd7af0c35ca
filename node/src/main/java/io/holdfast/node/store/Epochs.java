package io.holdfast.node.store;

/**
 * The clock by which items age, and what has been learnt as it ran. All partitions share it, so
 * that an item of one can be weighed against an item of another.
 *
 * <p>Time is counted in epochs of new data, 32 to a cache-full, because what an item's age costs is
 * the room it took from others.
 */
final class Epochs {
  static final int COUNT = 256;
  static final int PER_FILL = 32;

  final HitDensity density = new HitDensity();

  private final int partitions;
  private final long[] endedAt = new long[COUNT];
  private long bytesThisEpoch;
  private volatile int current;

  Epochs(int partitions) {
    this.partitions = partitions;
  }

  int current() {
    return current;
  }

  /** When an epoch last ended, or 0. */
  long endedAt(int epoch) {
    return endedAt[epoch];
  }

  /** How much new data a partition gathers before it calls {@link #advance}. */
  long batchBytes(long limit) {
    return limit / PER_FILL / partitions;
  }

  synchronized void advance(long bytes, long limit, long now) {
    bytesThisEpoch += bytes;
    if (bytesThisEpoch > limit / PER_FILL) {
      bytesThisEpoch = 0;
      endedAt[current] = now;
      current = (current + 1) % COUNT;
      density.learn();
    }
  }
}

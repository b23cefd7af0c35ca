package io.holdfast.node.store;

/**
 * The partitions that one thread wants, then holds. They are taken in order, all or none, and only
 * a brief spin is spent waiting: on failure the caller parks its client and serves others.
 */
public final class Locks {
  private static final int SPINS = 500;

  private final Partition[] partitions;
  private long wanted;
  private long held;

  /** False after a spin in vain: the holder is slow or has no processor, and may still be. */
  private boolean spinPays = true;

  Locks(Partition[] partitions) {
    this.partitions = partitions;
  }

  public void wantKey(long hash) {
    wantPartition(Store.partitionOf(hash, partitions.length));
  }

  public void wantPartition(int number) {
    wanted |= 1L << number;
  }

  public void wantAll() {
    wanted = -1L >>> (Long.SIZE - partitions.length);
  }

  /** Takes what was wanted, or nothing. Either way, nothing is wanted afterwards. */
  public boolean acquire() {
    long left = wanted;
    wanted = 0;
    for (; left != 0; left &= left - 1) {
      Partition partition = partitions[Long.numberOfTrailingZeros(left)];
      if (!partition.lock.tryLock() && !(spinPays && spinFor(partition))) {
        spinPays = false;
        partition.lock.willRetry();
        release();
        return false;
      }
      held |= Long.lowestOneBit(left);
    }
    spinPays = true;
    return true;
  }

  public void release() {
    for (; held != 0; held &= held - 1) {
      partitions[Long.numberOfTrailingZeros(held)].lock.unlock();
    }
  }

  public boolean wantsAny() {
    return wanted != 0;
  }

  public boolean holdsKey(long hash) {
    return holds(Store.partitionOf(hash, partitions.length));
  }

  boolean holdsAny() {
    return held != 0;
  }

  boolean holds(int number) {
    return (held >>> number & 1) != 0;
  }

  int first() {
    return Long.numberOfTrailingZeros(held);
  }

  private static boolean spinFor(Partition partition) {
    for (int i = 0; i < SPINS; i++) {
      Thread.onSpinWait();
      if (partition.lock.tryLock()) {
        return true;
      }
    }
    return false;
  }
}

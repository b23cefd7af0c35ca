package io.holdfast.node.value.zset;

import io.holdfast.node.store.Keyspace;

/** Keeps one long job within the memory limit, and lets its thread serve others now and then. */
public final class Pace {
  /** A few milliseconds of work. */
  private static final int WORK_PER_BREATH = 1 << 18;

  /** A job smaller than this takes no more than any command may, and is never refused. */
  private static final int SMALL_JOB = 64 << 10;

  private final Keyspace keyspace;
  private final Runnable breath;
  private long work;

  public Pace(Keyspace keyspace, Runnable breath) {
    this.keyspace = keyspace;
    this.breath = breath;
  }

  /** Counts work, in which a row of a sequential pass is 1. Nothing in the store moves. */
  void work(long amount) {
    work += amount;
    if (work >= WORK_PER_BREATH) {
      work = 0;
      breath.run();
    }
  }

  /** Counts looking up or adding these rows. */
  void probed(Rows rows) {
    work(1 + rows.size() * 8L + rows.memberBytes() / 16);
  }

  /**
   * Makes room for bytes that the store does not count yet. Any address in it may change.
   *
   * @throws io.holdfast.node.store.StoreException if they cannot fit
   */
  void reserve(long bytes) {
    if (bytes > SMALL_JOB) {
      keyspace.reserve(bytes);
    }
  }
}

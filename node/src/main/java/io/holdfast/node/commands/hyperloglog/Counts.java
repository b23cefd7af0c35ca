package io.holdfast.node.commands.hyperloglog;

import io.holdfast.node.exec.Engine;
import io.holdfast.node.exec.KeyObserver;
import io.holdfast.node.store.Entry;
import java.util.Arrays;

/**
 * The counts that this node has worked out lately, each kept until its key changes.
 *
 * <p>Redis writes a count into the value, which makes PFCOUNT a write that must be replicated.
 * Keeping it here leaves PFCOUNT a read: it waits for no replica or disk, and a replica may run it.
 *
 * <p>The table is direct-mapped by the key's secret hash, which stands for the key. Each partition
 * has its own part, which its lock guards.
 */
final class Counts implements KeyObserver {
  static final long UNKNOWN = -1;

  private static final int SLOTS = 1 << 15;

  private final Engine engine;
  private final int slotsPerPartition;

  /** For each slot, the tag of a key or 0, and then its count. */
  private long[] table = {};

  private volatile boolean observing;

  Counts(Engine engine) {
    this.engine = engine;
    slotsPerPartition = SLOTS / engine.store().partitions();
  }

  long get(Entry key) {
    if (!observing) {
      return UNKNOWN;
    }
    int slot = slot(key.db(), key.hash());
    return table[slot] == tag(key.hash()) ? table[slot + 1] : UNKNOWN;
  }

  void put(Entry key, long count) {
    if (!observing) {
      observe();
    }
    int slot = slot(key.db(), key.hash());
    table[slot] = tag(key.hash());
    table[slot + 1] = count;
  }

  /** A node that never counts has no table, and pays nothing on its writes. */
  private synchronized void observe() {
    if (!observing) {
      table = new long[2 * SLOTS];
      engine.keyEvents().observe(this);
      engine.admission().onSlotsChange(() -> Arrays.fill(table, 0));
      observing = true;
    }
  }

  @Override
  public void changed(int db, long key, int length, long hash) {
    int slot = slot(db, hash);
    if (table[slot] == tag(hash)) {
      table[slot] = 0;
    }
  }

  @Override
  public void changedAll(int db) {
    Arrays.fill(table, 0);
  }

  private int slot(int db, long hash) {
    int within = (int) (hash + db) & (slotsPerPartition - 1);
    return 2 * (engine.store().partitionOf(hash) * slotsPerPartition + within);
  }

  /** A name has another slot in each database, so its hash tells it from the rest. */
  private static long tag(long hash) {
    return hash | Long.MIN_VALUE;
  }
}

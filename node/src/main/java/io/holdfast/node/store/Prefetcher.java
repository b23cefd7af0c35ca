package io.holdfast.node.store;

import io.holdfast.node.memory.Mem;
import io.holdfast.node.memory.PagePool;

/**
 * Brings the buckets and items of many keys into the processor's cache at once.
 *
 * <p>On a large cache a lookup costs two misses in a row: the bucket, then the item. Java has no
 * prefetch instruction, but a processor overlaps as many plain loads as fit in its window. So each
 * step first works out all its addresses, and then loads them in a loop that does nothing else.
 *
 * <p>It takes no lock. Whatever it reads wrongly still lies in the pool, and is thrown away.
 */
public final class Prefetcher {
  public static final int MOST_KEYS = 256;

  private static final int LINE = 64;

  private final long[] hashes = new long[MOST_KEYS];
  private final long[] addresses = new long[MOST_KEYS];

  /** The keys that are not in their buckets proper: their hashes, and their overflow lists. */
  private final long[] spilled = new long[MOST_KEYS];

  private final long[] lists = new long[MOST_KEYS];
  private int count;

  /** Keeps the JIT from dropping the loads. */
  int touched;

  public int size() {
    return count;
  }

  /** Keys beyond {@link #MOST_KEYS} are left out. */
  public void add(Store store, int db, long hash) {
    if (count < MOST_KEYS) {
      hashes[count] = hash;
      addresses[count++] = store.partitions[store.partitionOf(hash)].indexes[db].guessBucket(hash);
    }
  }

  /** Loads the keys added since the last run. One key alone has nothing to overlap with. */
  public void run(Store store) {
    if (count > 1) {
      loadAll(store.pool());
    }
    count = 0;
  }

  private void loadAll(PagePool pool) {
    load(addresses, count, 0);
    int overflowing = 0;
    for (int i = 0; i < count; i++) {
      long list = pool.readableAddress(Index.overflowReference(addresses[i]));
      int reference = Index.guessReference(addresses[i], hashes[i]);
      spilled[overflowing] = hashes[i];
      lists[overflowing] = list;
      overflowing += reference == 0 ? 1 : 0;
      addresses[i] = reference == 0 ? list : pool.readableAddress(reference);
    }
    load(addresses, count, LINE - 1);
    for (int i = 0; i < overflowing; i++) {
      addresses[i] = pool.readableAddress(Index.guessSpilledReference(lists[i], spilled[i]));
    }
    load(addresses, overflowing, LINE - 1);
  }

  private void load(long[] from, int length, int reach) {
    int sum = 0;
    for (int i = 0; i < length; i++) {
      sum += Mem.getByte(from[i]) + Mem.getByte(from[i] + reach);
    }
    touched = sum;
  }
}

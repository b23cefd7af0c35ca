package io.holdfast.node.store;

import io.holdfast.node.memory.BlockHeap;
import io.holdfast.node.memory.Blocks;
import io.holdfast.node.memory.Mem;
import io.holdfast.node.memory.PagePool;
import io.holdfast.node.memory.Shadow;

/**
 * Brings the buckets, items and values of many keys into the processor's cache at once.
 *
 * <p>On a large cache a lookup costs two misses in a row: the bucket, then the item. Java has no
 * prefetch instruction, but a processor overlaps as many plain loads as fit in its window. So each
 * step first works out all its addresses, and then loads them in a loop that does nothing else.
 *
 * <p>It takes no lock. Whatever it reads wrongly still lies in the pool, and is thrown away.
 */
public final class Prefetcher {
  public static final int MOST_KEYS = 256;

  static final int LINE = 64;

  /** A longer item is better left to the processor, which sees the pattern as it is copied. */
  static final int LONGEST_VALUE = 8 * LINE;

  private final long[] hashes = new long[MOST_KEYS];

  private final int[] spots = new int[MOST_KEYS];

  /** Each key's bucket, then its item; and after them, other items that a lookup may visit. */
  private final long[] addresses = new long[2 * MOST_KEYS];

  /** The keys that are not in their buckets proper. */
  private final int[] spilled = new int[MOST_KEYS];

  private int count;

  /** Keeps the JIT from dropping the loads. */
  int touched;

  public int size() {
    return count;
  }

  /**
   * Keys beyond {@link #MOST_KEYS} are left out.
   *
   * @param spot an offset in the value that will be used, if it is too long to load whole; or 0
   */
  public void add(Store store, int db, long hash, int spot) {
    if (count < MOST_KEYS) {
      spots[count] = spot;
      hashes[count] = hash;
      addresses[count++] = store.partitions[store.partitionOf(hash)].indexes[db].guessBucket(hash);
    }
  }

  /** Loads the keys added since the last run. One key alone has nothing to overlap with. */
  public void run(Store store) {
    if (count > 1) {
      Shadow.setGuessing(true);
      loadItems(store.pool());
      loadBlocks(store.pool(), loadValues(store));
      Shadow.setGuessing(false);
    }
    count = 0;
  }

  private void loadItems(PagePool pool) {
    touched += load(addresses, count, 0);
    int items = count;
    int spills = 0;
    for (int i = 0; i < count; i++) {
      long bucket = addresses[i];
      long candidates = Index.candidates(bucket, hashes[i]);
      if (candidates == 0) {
        addresses[i] = pool.readableAddress(Index.overflowReference(bucket));
        spilled[spills++] = i;
      } else {
        addresses[i] = pool.readableAddress(Index.firstReference(bucket, candidates));
        candidates &= candidates - 1;
        if (candidates != 0) {
          addresses[items++] = pool.readableAddress(Index.firstReference(bucket, candidates));
        }
      }
    }
    touched += load(addresses, items, LINE - 1);
    for (int i = 0; i < spills; i++) {
      int key = spilled[i];
      long item = pool.readableAddress(Index.guessSpilledReference(addresses[key], hashes[key]));
      addresses[key] = item;
      touched += Mem.touch(item) + Mem.touch(item + LINE - 1);
    }
  }

  /** Loads values that lie in their items. Leaves the cells of the others, and says how many. */
  private int loadValues(Store store) {
    PagePool pool = store.pool();
    int external = 0;
    int sum = 0;
    for (int i = 0; i < count; i++) {
      long item = addresses[i];
      int size = Item.size(item);
      if (Item.has(item, Item.EXTERNAL)) {
        int number = Mem.getInt(pool.readable(Item.value(item)));
        BlockHeap heap = store.partitions[store.partitionOf(hashes[i])].heap;
        addresses[external++] = pool.readable(heap.guessCell(number));
      } else if (size > LINE && size <= LONGEST_VALUE) {
        sum += loadLines(item + LINE, pool.readable(item + size - 1));
      } else if (spots[i] != 0 && spots[i] < size) {
        sum += Mem.touch(pool.readable(Item.value(item) + spots[i]));
      }
    }
    touched += sum;
    return external;
  }

  /** Follows cells to their tables, and those to the first two blocks: all of a modest value. */
  private void loadBlocks(PagePool pool, int values) {
    for (int i = 0; i < values; i++) {
      addresses[i] = pool.readable(Mem.getLong(addresses[i]));
    }
    for (int i = 0; i < values; i++) {
      long table = addresses[i];
      addresses[i] = pool.readable(Mem.getLong(Blocks.entry(table, Blocks.ROOT)));
      addresses[values + i] = pool.readable(Mem.getLong(Blocks.entry(table, Blocks.ROOT + 1)));
    }
    touched += load(addresses, 2 * values, LINE - 1);
  }

  /** Loads a byte a line, from {@code last} down to {@code first}. */
  private static int loadLines(long first, long last) {
    int sum = 0;
    for (long at = last; at >= first; at -= LINE) {
      sum += Mem.touch(at);
    }
    return sum;
  }

  /** Loads the bytes at some addresses and {@code reach} past each. The caller keeps the sum. */
  static int load(long[] addresses, int length, int reach) {
    int sum = 0;
    for (int i = 0; i < length; i++) {
      sum += Mem.touch(addresses[i]) + Mem.touch(addresses[i] + reach);
    }
    return sum;
  }
}

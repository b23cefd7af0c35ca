package io.holdfast.node.store;

import io.holdfast.node.memory.Mem;
import java.util.Arrays;

/** A reusable list of the items in a bucket or two. */
final class Items {
  private long[] items = new long[32];
  private int size;

  /** Keeps the JIT from dropping the loads of {@link #prefetch}. */
  int touched;

  int size() {
    return size;
  }

  long get(int i) {
    return items[i];
  }

  void add(long item) {
    if (size == items.length) {
      items = Arrays.copyOf(items, size * 2);
    }
    items[size++] = item;
  }

  void clear() {
    size = 0;
  }

  /** Loads every header in one go, so that the cache misses overlap. */
  void prefetch() {
    int sum = 0;
    for (int i = 0; i < size; i++) {
      sum += Mem.getByte(items[i]);
    }
    touched = sum;
  }

  /** The same for their keys, which may reach into the next cache line. */
  void prefetchKeys() {
    prefetch();
    int sum = 0;
    for (int i = 0; i < size; i++) {
      sum += Mem.getByte(Item.value(items[i]) - 1);
    }
    touched = sum;
  }

  /** The same for the start of their values. */
  void prefetchValues() {
    int sum = 0;
    for (int i = 0; i < size; i++) {
      int length = Math.min(Item.size(items[i]), Prefetcher.LONGEST_VALUE);
      sum += Prefetcher.loadLines(items[i] + 1, items[i] + length - 1);
    }
    touched = sum;
  }

  void retain(MovingKeys.Test wanted) {
    int kept = 0;
    for (int i = 0; i < size; i++) {
      if (wanted.matches(Item.key(items[i]), Item.keyLength(items[i]))) {
        items[kept++] = items[i];
      }
    }
    size = kept;
  }
}

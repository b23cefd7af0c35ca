package io.holdfast.node.store;

import java.util.Arrays;

/** A reusable list of the items in a bucket or two. */
final class Items {
  private long[] items = new long[32];
  private long[] lines = new long[32];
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

  /** Loads every header, and with it most keys, in one go, so that the cache misses overlap. */
  void prefetch() {
    touched = Prefetcher.load(items, size, Prefetcher.LINE - 1);
  }

  /** The same for the start of their values too. */
  void prefetchValues() {
    prefetch();
    int count = 0;
    for (int i = 0; i < size; i++) {
      long last = items[i] + Math.min(Item.size(items[i]), Prefetcher.LONGEST_VALUE) - 1;
      for (long at = last; at >= items[i] + Prefetcher.LINE; at -= Prefetcher.LINE) {
        if (count == lines.length) {
          lines = Arrays.copyOf(lines, count * 2);
        }
        lines[count++] = at;
      }
    }
    touched += Prefetcher.load(lines, count, 0);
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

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
}

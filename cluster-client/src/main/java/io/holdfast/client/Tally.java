package io.holdfast.client;

import java.util.Arrays;

/**
 * Counts by {@code long} key without allocating: a hash table with linear probing, at most half
 * full.
 */
final class Tally {
  private static final int FIRST_CAPACITY = 16;

  /** An empty table that is larger than this gives its memory back. */
  private static final int KEPT_CAPACITY = 8192;

  private long[] keys = new long[FIRST_CAPACITY];

  /** A count of 0 marks a free place. */
  private int[] counts = new int[FIRST_CAPACITY];

  private int size;

  boolean contains(long key) {
    return counts[find(key)] != 0;
  }

  /** Adds an amount that is not 0. A key whose count returns to 0 is dropped. */
  void add(long key, int amount) {
    int at = find(key);
    boolean isNew = counts[at] == 0;
    keys[at] = key;
    counts[at] += amount;
    if (isNew && ++size > keys.length / 2) {
      resize(2 * keys.length);
    } else if (counts[at] == 0) {
      closeGap(at);
      if (--size == 0 && keys.length > KEPT_CAPACITY) {
        resize(FIRST_CAPACITY);
      }
    }
  }

  void clear() {
    if (size > 0) {
      Arrays.fill(counts, 0);
      // Clearing costs the capacity, so a table that has become too large shrinks.
      if (keys.length > Math.min(KEPT_CAPACITY, 16 * size)) {
        resize(FIRST_CAPACITY);
      }
      size = 0;
    }
  }

  private int home(long key) {
    return (int) ((key * 0x9E3779B97F4A7C15L) >>> Long.numberOfLeadingZeros(keys.length - 1));
  }

  private int find(long key) {
    int at = home(key);
    while (counts[at] != 0 && keys[at] != key) {
      at = (at + 1) & (keys.length - 1);
    }
    return at;
  }

  /** Moves back each later key of the run that the gap would hide (Knuth's algorithm 6.4 R). */
  private void closeGap(int gap) {
    int mask = keys.length - 1;
    for (int at = (gap + 1) & mask; counts[at] != 0; at = (at + 1) & mask) {
      if (((at - home(keys[at])) & mask) >= ((at - gap) & mask)) {
        keys[gap] = keys[at];
        counts[gap] = counts[at];
        counts[at] = 0;
        gap = at;
      }
    }
  }

  private void resize(int capacity) {
    long[] oldKeys = keys;
    int[] oldCounts = counts;
    keys = new long[capacity];
    counts = new int[capacity];
    for (int i = 0; i < oldKeys.length; i++) {
      if (oldCounts[i] != 0) {
        int at = find(oldKeys[i]);
        keys[at] = oldKeys[i];
        counts[at] = oldCounts[i];
      }
    }
  }
}

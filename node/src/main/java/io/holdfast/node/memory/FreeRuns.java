package io.holdfast.node.memory;

import java.util.Map;
import java.util.TreeMap;
import java.util.TreeSet;

/** Runs of free pages: neighbours merge, and a request gets the lowest of the best fits. */
final class FreeRuns {
  static final int NONE = -1;

  private final TreeMap<Integer, Integer> lengthByStart = new TreeMap<>();
  private final TreeSet<Long> byLengthThenStart = new TreeSet<>();
  private long pages;

  long pages() {
    return pages;
  }

  void add(int start, int length) {
    int first = start;
    int total = length;
    Map.Entry<Integer, Integer> before = lengthByStart.lowerEntry(start);
    if (before != null && before.getKey() + before.getValue() == start) {
      first = before.getKey();
      total += before.getValue();
      remove(first, start - first);
    }
    Integer after = lengthByStart.get(start + length);
    if (after != null) {
      total += after;
      remove(start + length, after);
    }
    insert(first, total);
  }

  /** Returns the first page of a run of this length, or {@link #NONE}. */
  int take(int length) {
    Long fit = byLengthThenStart.ceiling(key(0, length));
    if (fit == null) {
      return NONE;
    }
    int start = fit.intValue();
    int found = (int) (fit >>> 32);
    remove(start, found);
    if (found > length) {
      insert(start + length, found - length);
    }
    return start;
  }

  /** There must be a run. */
  int shortestLength() {
    return (int) (byLengthThenStart.first() >>> 32);
  }

  private void insert(int start, int length) {
    lengthByStart.put(start, length);
    byLengthThenStart.add(key(start, length));
    pages += length;
  }

  private void remove(int start, int length) {
    lengthByStart.remove(start);
    byLengthThenStart.remove(key(start, length));
    pages -= length;
  }

  private static long key(int start, int length) {
    return (long) length << 32 | start;
  }
}

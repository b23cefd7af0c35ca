package io.holdfast.node.value.zset;

import io.holdfast.node.memory.Mem;
import io.holdfast.node.value.table.MemberTable;
import java.util.Arrays;

/**
 * Puts a table's refs in order of score, then of member, without comparing members.
 *
 * <p>Each row has a 64-bit key. Rows are sorted by key with a most-significant-digit radix sort
 * that takes its digit from the range that the keys really span, stops at any part that is in order
 * already, and leaves small parts to one insertion sort. The first key is the score. Each run of
 * equal keys then gets the next 8 bytes of its members as keys, and is sorted again.
 *
 * <pre>
 * Row: | 0 key | 8 ref |
 * </pre>
 */
final class RowSorter {
  static final int ROW = 16;
  static final int REF = 8;

  private static final int FEW = 24;
  private static final int WIDEST_DIGIT = 11;

  /** Passes take this many bytes of rows at a time, so that they can breathe. */
  private static final long STRETCH = 1024 * ROW;

  private static final long LOOKAHEAD = 64 * ROW;

  private final MemberTable table;
  private final Pace pace;

  /**
   * For each level of recursion, which takes at least 4 bits: where each bucket's next row goes.
   */
  private final long[][] buckets = new long[Long.SIZE / 4 + 1][];

  /** The distance from a row to its place in the spare room. */
  private long spare;

  private long least;
  private long greatest;
  private boolean inOrder;
  private int longest;
  private long touchedTo;

  /** Keeps the loads that only fill the cache from being optimised away. */
  int touched;

  RowSorter(MemberTable table, Pace pace) {
    this.table = table;
    this.pace = pace;
  }

  /** Sorts rows whose keys are undefined. As much room again must follow them. */
  void sort(long from, long to) {
    spare = to - from;
    for (long at = from; at < to; at += STRETCH) {
      keyByScore(at, endOfStretch(at, to));
    }
    sortByKey(from, to);
    sortTies(from, to, 0);
  }

  /** Sorts each run of equal keys by its members' bytes from {@code offset} on. */
  private void sortTies(long from, long to, int offset) {
    long start = from;
    long end = to;
    // The one run that is over half of the rows waits for the loop, which bounds the recursion.
    for (int depth = offset; start < end; depth += Long.BYTES) {
      long largeStart = 0;
      long largeEnd = 0;
      for (long run = nextRun(start, end), after; run < end; run = nextRun(after, end)) {
        after = endOfRun(run, end);
        if (!sortRun(run, after, end, depth)) {
          continue;
        }
        if (after - run > (end - start) / 2) {
          largeStart = run;
          largeEnd = after;
        } else {
          sortTies(run, after, depth + Long.BYTES);
        }
      }
      start = largeStart;
      end = largeEnd;
    }
  }

  /** Sorts by the 8 bytes at an offset. Returns false if the members all end before it. */
  private boolean sortRun(long from, long to, long limit, int offset) {
    if (offset == 0 && to > touchedTo) {
      touch(from, Math.min(limit, from + LOOKAHEAD));
    }
    longest = 0;
    for (long at = from; at < to; at += STRETCH) {
      keyByMember(at, endOfStretch(at, to), offset);
    }
    boolean ended = longest <= offset;
    if (ended) {
      // They differ only in their trailing zeros.
      for (long row = from; row < to; row += ROW) {
        Mem.putLong(row, table.memberLength(Mem.getLong(row + REF)));
      }
    }
    sortByKey(from, to);
    return !ended;
  }

  private void sortByKey(long from, long to) {
    if (to - from <= FEW * ROW || distribute(from, to, 0)) {
      for (long at = from; at < to; at += STRETCH) {
        insert(from, at, endOfStretch(at, to));
      }
    }
  }

  /** Brings each row within {@link #FEW} of its place. Returns false if all were in place. */
  private boolean distribute(long from, long to, int level) {
    least = Long.MAX_VALUE;
    greatest = Long.MIN_VALUE;
    inOrder = true;
    for (long at = from; at < to; at += STRETCH) {
      survey(at, endOfStretch(at, to));
    }
    if (inOrder) {
      return false;
    }
    int bits = Math.min(WIDEST_DIGIT, bitLength((to - from) / ROW));
    int shift = Math.max(0, bitLength(greatest - least) - bits);
    int count = (int) ((greatest - least) >>> shift) + 1;
    long[] next = emptyBuckets(level, count);
    for (long at = from; at < to; at += STRETCH) {
      measure(at, endOfStretch(at, to), shift, next);
    }
    layOut(next, count, from + spare);
    for (long at = from; at < to; at += STRETCH) {
      scatter(at, endOfStretch(at, to), shift, next);
    }
    for (long at = from; at < to; at += STRETCH) {
      Mem.copy(at + spare, at, endOfStretch(at, to) - at);
    }
    long start = from;
    for (int i = 0; i < count && shift > 0; i++) {
      long end = next[i] - spare;
      if (end - start > FEW * ROW) {
        distribute(start, end, level + 1);
      }
      start = end;
    }
    return true;
  }

  private long[] emptyBuckets(int level, int count) {
    if (buckets[level] == null) {
      buckets[level] = new long[1 << WIDEST_DIGIT];
    }
    Arrays.fill(buckets[level], 0, count, 0);
    return buckets[level];
  }

  private void keyByScore(long from, long to) {
    for (long row = from; row < to; row += ROW) {
      long bits = Mem.getLong(table.payload(Mem.getLong(row + REF)));
      Mem.putLong(row, bits ^ ((bits >> 63) >>> 1));
    }
  }

  private void keyByMember(long from, long to, int offset) {
    int most = longest;
    for (long row = from; row < to; row += ROW) {
      long ref = Mem.getLong(row + REF);
      int length = table.memberLength(ref);
      most = Math.max(most, length);
      Mem.putLong(row, Nodes.prefix(table.member(ref) + offset, Math.max(0, length - offset)));
    }
    longest = most;
  }

  private void touch(long from, long to) {
    int sum = 0;
    for (long row = from; row < to; row += ROW) {
      sum += table.touch(Mem.getLong(row + REF));
    }
    touched = sum;
    touchedTo = to;
  }

  private void survey(long from, long to) {
    long low = least;
    long high = greatest;
    long disorder = 0;
    for (long row = from; row < to; row += ROW) {
      long key = Mem.getLong(row);
      low = Math.min(low, key);
      high = Math.max(high, key);
      disorder |= high ^ key;
    }
    least = low;
    greatest = high;
    inOrder &= disorder == 0;
  }

  private void measure(long from, long to, int shift, long[] sizes) {
    long base = least;
    for (long row = from; row < to; row += ROW) {
      sizes[(int) ((Mem.getLong(row) - base) >>> shift)] += ROW;
    }
  }

  /** Turns the buckets' sizes into their addresses. */
  private static void layOut(long[] sizes, int count, long first) {
    long at = first;
    for (int i = 0; i < count; i++) {
      long size = sizes[i];
      sizes[i] = at;
      at += size;
    }
  }

  private void scatter(long from, long to, int shift, long[] next) {
    long base = least;
    for (long row = from; row < to; row += ROW) {
      long key = Mem.getLong(row);
      int bucket = (int) ((key - base) >>> shift);
      put(next[bucket], key, Mem.getLong(row + REF));
      next[bucket] += ROW;
    }
  }

  /** Inserts rows among the sorted ones that lie from {@code first} up to them. */
  private static void insert(long first, long from, long to) {
    for (long row = from; row < to; row += ROW) {
      long key = Mem.getLong(row);
      long ref = Mem.getLong(row + REF);
      long at = row;
      for (; at > first && Mem.getLong(at - ROW) > key; at -= ROW) {
        put(at, Mem.getLong(at - ROW), Mem.getLong(at - ROW + REF));
      }
      put(at, key, ref);
    }
  }

  /** The first row that has the same key as the one after it, or {@code to}. */
  private static long nextRun(long from, long to) {
    for (long row = from; row + ROW < to; row += ROW) {
      if (Mem.getLong(row) == Mem.getLong(row + ROW)) {
        return row;
      }
    }
    return to;
  }

  private static long endOfRun(long from, long to) {
    long row = from + ROW;
    while (row < to && Mem.getLong(row) == Mem.getLong(from)) {
      row += ROW;
    }
    return row;
  }

  private long endOfStretch(long from, long to) {
    long end = Math.min(to, from + STRETCH);
    pace.work((end - from) / ROW);
    return end;
  }

  private static void put(long row, long key, long ref) {
    Mem.putLong(row, key);
    Mem.putLong(row + REF, ref);
  }

  private static int bitLength(long unsigned) {
    return Long.SIZE - Long.numberOfLeadingZeros(unsigned);
  }
}

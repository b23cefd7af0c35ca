package io.holdfast.node.commands.geo;

import io.holdfast.node.memory.Buffer;
import io.holdfast.node.memory.Mem;

/**
 * The places that a search has found, off the Java heap, since there may be millions. A member's
 * address is good until the store next changes.
 *
 * <pre>| 0 distance | 8 score | 16 member's address | 24 member's length |</pre>
 */
final class Matches {
  private static final int SCORE = 8;
  private static final int ADDRESS = 16;
  private static final int LENGTH = 24;
  private static final int ROW = 32;

  /** What each takes, with the room to sort it. */
  static final int BYTES_EACH = 2 * ROW;

  private final Buffer rows = new Buffer();

  long size() {
    return rows.size() / ROW;
  }

  void add(double distance, double score, long member, int length) {
    long row = rows.extend(ROW);
    Mem.putDouble(row, distance);
    Mem.putDouble(row + SCORE, score);
    Mem.putLong(row + ADDRESS, member);
    Mem.putLong(row + LENGTH, length);
  }

  double distance(long i) {
    return Mem.getDouble(row(i));
  }

  double score(long i) {
    return Mem.getDouble(row(i) + SCORE);
  }

  long address(long i) {
    return Mem.getLong(row(i) + ADDRESS);
  }

  int length(long i) {
    return Mem.getInt(row(i) + LENGTH);
  }

  void keepFirst(long count) {
    rows.truncate(Math.min(count, size()) * ROW);
  }

  /** Empties it, and frees what a large search took. */
  void reset() {
    rows.reset();
  }

  /**
   * A merge sort by distance, which leaves equal ones in the order they were found.
   *
   * @param sign 1 for the nearest first, or -1
   */
  void sort(int sign, Pacer pacer) {
    long bytes = rows.size();
    long to = rows.ensure(bytes);
    long from = rows.address();
    for (long run = ROW; run < bytes; run *= 2) {
      for (long at = 0; at < bytes; at += 2 * run) {
        long end = Math.min(at + 2 * run, bytes);
        merge(from + at, from + Math.min(at + run, bytes), from + end, to + at, sign);
        pacer.work((end - at) / ROW);
      }
      long merged = to;
      to = from;
      from = merged;
    }
    if (from != rows.address()) {
      Mem.copy(from, to, bytes);
    }
  }

  private static void merge(long start, long middle, long end, long to, int sign) {
    long left = start;
    long right = middle;
    for (long out = to; left < middle || right < end; out += ROW) {
      if (right == end
          || (left < middle && sign * Mem.getDouble(left) <= sign * Mem.getDouble(right))) {
        Mem.copy(left, out, ROW);
        left += ROW;
      } else {
        Mem.copy(right, out, ROW);
        right += ROW;
      }
    }
  }

  private long row(long i) {
    return rows.address() + i * ROW;
  }

  /** Is told of work as it is done. */
  interface Pacer {
    void work(long amount);
  }
}

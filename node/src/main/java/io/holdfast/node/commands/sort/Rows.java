package io.holdfast.node.commands.sort;

import io.holdfast.node.memory.Buffer;
import io.holdfast.node.memory.Mem;
import io.holdfast.node.value.Packed;

/**
 * Elements and their weights, merge-sorted off the heap.
 *
 * <pre>
 * Row: | 0 address of a packed element | 8 a number, or the address of text | 16 its length |
 * </pre>
 *
 * A number is a double's bits, arranged to compare as a long. Equal numbers are ordered by their
 * elements. Equal texts keep the order they came in.
 */
final class Rows implements AutoCloseable {
  /** The length of a text that is missing, which comes before any other. */
  static final int MISSING = -1;

  private static final int WEIGHT = 8;
  private static final int LENGTH = 16;
  private static final int ROW = 24;

  /** A row, and its part of the room in which the left half is merged. */
  static final int BYTES_EACH = ROW + ROW / 2;

  private final Buffer rows = new Buffer();
  private final Buffer spare = new Buffer();
  private final boolean alphabetic;
  private final int direction;
  private final Runnable step;

  Rows(boolean alphabetic, boolean descending, Runnable step) {
    this.alphabetic = alphabetic;
    this.direction = descending ? -1 : 1;
    this.step = step;
  }

  void add(long element, double weight) {
    long bits = Double.doubleToRawLongBits(weight + 0.0); // -0 and 0 weigh the same.
    add(element, bits < 0 ? bits ^ Long.MAX_VALUE : bits, 0);
  }

  void add(long element, long text, int length) {
    rows.appendLong(element);
    rows.appendLong(text);
    rows.appendLong(length);
  }

  long element(long rank) {
    return Mem.getLong(rows.address() + rank * ROW);
  }

  /** Puts this many of the first rows in order, in O(n log wanted). The rest are lost. */
  void sort(long wanted) {
    spare.ensure(rows.size());
    sort(rows.address(), rows.size() / ROW, wanted);
  }

  private void sort(long from, long count, long wanted) {
    if (count < 2) {
      return;
    }
    long half = count / 2;
    long middle = from + half * ROW;
    sort(from, half, wanted);
    sort(middle, count - half, wanted);
    long left = spare.address();
    long leftEnd = left + Math.min(half, wanted) * ROW;
    long right = middle;
    long rightEnd = right + Math.min(count - half, wanted) * ROW;
    Mem.copy(from, left, leftEnd - left);
    for (long to = from; to < from + Math.min(count, wanted) * ROW; to += ROW) {
      if (right == rightEnd || (left < leftEnd && direction * compare(left, right) <= 0)) {
        Mem.copy(left, to, ROW);
        left += ROW;
      } else {
        Mem.copy(right, to, ROW);
        right += ROW;
      }
      step.run();
    }
  }

  private int compare(long a, long b) {
    if (alphabetic) {
      int aLength = Mem.getInt(a + LENGTH);
      int bLength = Mem.getInt(b + LENGTH);
      return aLength == MISSING || bLength == MISSING
          ? Integer.compare(aLength, bLength)
          : Mem.compare(Mem.getLong(a + WEIGHT), aLength, Mem.getLong(b + WEIGHT), bLength);
    }
    int order = Long.compare(Mem.getLong(a + WEIGHT), Mem.getLong(b + WEIGHT));
    return order != 0 ? order : compareElements(Mem.getLong(a), Mem.getLong(b));
  }

  private static int compareElements(long a, long b) {
    return Mem.compare(Packed.bytes(a), Packed.length(a), Packed.bytes(b), Packed.length(b));
  }

  @Override
  public void close() {
    rows.close();
    spare.close();
  }
}

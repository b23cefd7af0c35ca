package io.holdfast.node.memory;

import java.util.BitSet;

/**
 * The runs of free pages of one kind. Neighbours merge, and a request gets the best fit, both in
 * constant time: there is a list for each length that can be asked for, and then one for each
 * doubling. The first and last pages of the region must be in spans that are never free.
 */
final class FreeRuns {
  /** The most pages that can be asked for. */
  static final int LONGEST = 1 << 10;

  private final SpanTable spans;
  private final int kind;
  private final long[] lists = new long[listOf(Integer.MAX_VALUE) + 1];
  private final BitSet filled = new BitSet(lists.length);
  private long bytes;

  FreeRuns(SpanTable spans, int kind) {
    this.spans = spans;
    this.kind = kind;
  }

  long bytes() {
    return bytes;
  }

  /** Returns the run that these pages have become part of. */
  long add(long start, int pages) {
    long first = start;
    int total = pages;
    long before = spans.at(start - 1);
    long after = spans.at(start + (long) pages * PagePool.PAGE);
    if (Span.kind(before) == kind) {
      first = Span.start(before);
      total += remove(before);
    }
    if (Span.kind(after) == kind) {
      total += remove(after);
    }
    return insert(first, total);
  }

  /** Returns the start of a run of this length, or 0. The caller must record a span for it. */
  long take(int pages) {
    int list = filled.nextSetBit(pages);
    if (list < 0) {
      return 0;
    }
    long start = Span.start(lists[list]);
    int found = remove(lists[list]);
    if (found > pages) {
      insert(start + (long) pages * PagePool.PAGE, found - pages);
    }
    return start;
  }

  /** The length of the shortest run, or {@link #LONGEST} if that is less. There must be a run. */
  int shortestLength() {
    return Math.min(filled.nextSetBit(0), LONGEST);
  }

  private long insert(long start, int pages) {
    long run = spans.create(start, pages, kind);
    spans.recordEnds(run);
    int list = listOf(pages);
    lists[list] = Span.link(run, lists[list]);
    filled.set(list);
    bytes += Span.bytes(run);
    return run;
  }

  /** Returns its length. */
  private int remove(long run) {
    int pages = Span.pages(run);
    int list = listOf(pages);
    lists[list] = Span.unlink(run, lists[list]);
    filled.set(list, lists[list] != 0);
    bytes -= Span.bytes(run);
    spans.discard(run);
    return pages;
  }

  private static int listOf(int pages) {
    return pages <= LONGEST
        ? pages
        : LONGEST + Integer.SIZE - Integer.numberOfLeadingZeros(pages / LONGEST);
  }
}

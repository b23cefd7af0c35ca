package io.holdfast.node.memory;

import java.util.Arrays;

/**
 * The spans that hold something due to expire, soonest first, in a binary heap. One deadline for a
 * whole span stands in for a timer for each item, and so costs the items nothing.
 */
public final class SpanDeadlines {
  private final int timer;
  private long[] heap = new long[16];
  private int size;
  private long soonest = Long.MAX_VALUE;

  /** Goes by one of a span's timers: {@link Span#ITEMS} or {@link Span#ELEMENTS}. */
  SpanDeadlines(int timer) {
    this.timer = timer;
  }

  public int size() {
    return size;
  }

  /** Returns a span. Rank 0 is the soonest; the rest are in no useful order. */
  public long get(int rank) {
    return heap[rank];
  }

  /** The first deadline, or {@code Long.MAX_VALUE}. Any thread may ask, as a hint. */
  public long soonest() {
    return soonest;
  }

  public boolean isDue(long now) {
    return soonest < now;
  }

  /** Makes a span's deadline no later than this. */
  void cover(long span, long time) {
    if (time < Span.deadline(span, timer)) {
      set(span, time);
    }
  }

  /** {@code Long.MAX_VALUE} takes the span off the heap. */
  public void set(long span, long deadline) {
    Span.setDeadline(span, timer, deadline);
    int rank = Span.deadlineRank(span, timer);
    if (deadline != Long.MAX_VALUE) {
      if (rank < 0 && size == heap.length) {
        heap = Arrays.copyOf(heap, size + size / 2);
      }
      settle(span, rank < 0 ? size++ : rank);
    } else if (rank >= 0) {
      Span.setDeadlineRank(span, timer, -1);
      if (rank < --size) {
        settle(heap[size], rank);
      }
    }
    soonest = size == 0 ? Long.MAX_VALUE : deadline(0);
  }

  private void settle(long span, int from) {
    long deadline = Span.deadline(span, timer);
    int rank = from;
    while (rank > 0 && deadline((rank - 1) / 2) > deadline) {
      place(heap[(rank - 1) / 2], rank);
      rank = (rank - 1) / 2;
    }
    for (int child = 2 * rank + 1; child < size; child = 2 * rank + 1) {
      if (child + 1 < size && deadline(child + 1) < deadline(child)) {
        child++;
      }
      if (deadline(child) >= deadline) {
        break;
      }
      place(heap[child], rank);
      rank = child;
    }
    place(span, rank);
  }

  private long deadline(int rank) {
    return Span.deadline(heap[rank], timer);
  }

  private void place(long span, int rank) {
    heap[rank] = span;
    Span.setDeadlineRank(span, timer, rank);
  }
}

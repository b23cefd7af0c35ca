package io.holdfast.node.memory;

import java.util.ArrayList;
import java.util.List;

/**
 * The spans that hold something due to expire, soonest first, in a binary heap. One deadline for a
 * whole span stands in for a timer for each item, and so costs the items nothing.
 */
public final class SpanDeadlines {
  private final List<Span> heap = new ArrayList<>();

  public int size() {
    return heap.size();
  }

  /** Rank 0 is the soonest; the rest are in no useful order. */
  public Span get(int rank) {
    return heap.get(rank);
  }

  public boolean isDue(long now) {
    return !heap.isEmpty() && heap.getFirst().deadline < now;
  }

  /** {@code Long.MAX_VALUE} takes the span off the heap. */
  public void set(Span span, long deadline) {
    span.deadline = deadline;
    int rank = span.deadlineRank;
    if (deadline != Long.MAX_VALUE) {
      if (rank < 0) {
        rank = heap.size();
        heap.add(span);
      }
      settle(span, rank);
    } else if (rank >= 0) {
      span.deadlineRank = -1;
      Span last = heap.removeLast();
      if (rank < heap.size()) {
        settle(last, rank);
      }
    }
  }

  private void settle(Span span, int from) {
    int rank = from;
    while (rank > 0 && heap.get((rank - 1) / 2).deadline > span.deadline) {
      place(heap.get((rank - 1) / 2), rank);
      rank = (rank - 1) / 2;
    }
    for (int child = 2 * rank + 1; child < heap.size(); child = 2 * rank + 1) {
      if (child + 1 < heap.size() && heap.get(child + 1).deadline < heap.get(child).deadline) {
        child++;
      }
      if (heap.get(child).deadline >= span.deadline) {
        break;
      }
      place(heap.get(child), rank);
      rank = child;
    }
    place(span, rank);
  }

  private void place(Span span, int rank) {
    heap.set(rank, span);
    span.deadlineRank = rank;
  }
}

package io.holdfast.node.server;

import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;

/** Buffer space that all connections share. It only counts: its users decide what to hold back. */
final class Budget {
  private final long limit;
  private final AtomicLong total = new AtomicLong();
  private final AtomicInteger holders = new AtomicInteger();

  Budget(long limit) {
    this.limit = limit;
  }

  long limit() {
    return limit;
  }

  long total() {
    return total.get();
  }

  boolean isSpent() {
    return total.get() >= limit;
  }

  /** One connection's part. Only that connection's thread uses it. */
  final class Share {
    private long counted;

    /** Notes how much the connection holds. It writes nothing shared unless that has changed. */
    void set(long bytes) {
      if (bytes != counted) {
        total.addAndGet(bytes - counted);
        if (bytes == 0 || counted == 0) {
          holders.addAndGet(bytes == 0 ? -1 : 1);
        }
        counted = bytes;
      }
    }

    /** Whether it holds some of a budget that the others have spent without it. */
    boolean isSurplus() {
      return counted > 0 && total.get() - counted >= limit;
    }

    /** Whether it holds at least the average of those that hold anything, as one always does. */
    boolean isAmongLargest() {
      return counted > 0 && counted * holders.get() >= total.get();
    }
  }
}

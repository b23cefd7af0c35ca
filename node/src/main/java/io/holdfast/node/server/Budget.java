package io.holdfast.node.server;

import java.util.concurrent.atomic.AtomicLong;

/**
 * Buffer space that all connections share. Each may always have a little, and more for as long as
 * the total is within the limit: so one deep pipeline runs freely, and many cannot add up.
 */
final class Budget {
  static final long ALWAYS_ALLOWED = 64 << 10;

  private final long limit;
  private final AtomicLong total = new AtomicLong();

  Budget(long limit) {
    this.limit = limit;
  }

  boolean isSpent() {
    return total.get() >= limit;
  }

  long total() {
    return total.get();
  }

  /** Well past the limit, which takes several connections with one large message each. */
  boolean isCrowded() {
    return total.get() > limit + limit / 2;
  }

  /** One connection's part. */
  final class Share {
    private long counted;

    /** Notes how much the connection holds, and returns whether it may take on more. */
    boolean allows(long bytes) {
      long excess = Math.clamp(bytes - ALWAYS_ALLOWED, 0, limit);
      if (excess != counted) {
        total.addAndGet(excess - counted);
        counted = excess;
      }
      return excess == 0 || !isSpent();
    }
  }
}

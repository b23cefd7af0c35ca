package io.holdfast.protocol.link;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import java.util.concurrent.ThreadLocalRandom;

/** The pauses between attempts, which double with each failure. An instance counts the failures. */
public final class Backoff {
  private static final long FIRST_NANOS = MILLISECONDS.toNanos(8);
  private static final long LONGEST_NANOS = MILLISECONDS.toNanos(256);

  private int failures;

  /** A pause without jitter, for a state machine, which must be deterministic. */
  public static long doubling(long first, long longest, int failures) {
    // A count that has overflowed is a large one.
    boolean fits = failures >= 0 && failures < Long.numberOfLeadingZeros(first);
    return fits ? Math.min(first << failures, longest) : longest;
  }

  /** From about 6 ms to about 200 ms, with jitter so that many callers do not return in step. */
  public static long nanos(int failures) {
    long ceiling = doubling(FIRST_NANOS, LONGEST_NANOS, failures);
    return ThreadLocalRandom.current().nextLong(ceiling / 2, ceiling);
  }

  /** The first pause is zero, because a refused redial is how a crash is noticed. */
  public long nextMillis() {
    int earlier = failures++;
    return earlier == 0 ? 0 : NANOSECONDS.toMillis(nanos(earlier - 1));
  }

  public void reset() {
    failures = 0;
  }
}

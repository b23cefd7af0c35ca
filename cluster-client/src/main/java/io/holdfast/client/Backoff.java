package io.holdfast.client;

import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;

/** Pauses between attempts, with jitter so that many clients do not return in step. */
final class Backoff {
  private static final long FIRST_NANOS = TimeUnit.MILLISECONDS.toNanos(8);
  private static final int MAX_DOUBLINGS = 5;

  private Backoff() {}

  /** Returns a pause that grows from about 6 ms to about 200 ms with the failures so far. */
  static long nanos(int failures) {
    long ceiling = FIRST_NANOS << Math.min(failures, MAX_DOUBLINGS);
    return ThreadLocalRandom.current().nextLong(ceiling / 2, ceiling);
  }
}

package io.holdfast.ops.admin;

import java.time.Duration;

/** A time limit on the monotonic clock. */
public record Deadline(long startNanos, Duration limit) {
  public static Deadline after(Duration limit) {
    return new Deadline(System.nanoTime(), limit);
  }

  Duration elapsed() {
    return Duration.ofNanos(System.nanoTime() - startNanos);
  }

  public boolean hasPassed() {
    return elapsed().compareTo(limit) >= 0;
  }
}

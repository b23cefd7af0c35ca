package io.holdfast.node.stats;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.concurrent.TimeUnit;
import java.util.function.LongSupplier;

/** How fast a total has risen over the last 1.6 s, which is the span that Redis takes. */
public final class Rate {
  private static final int READINGS = 17;
  private static final long BETWEEN_READINGS = TimeUnit.MILLISECONDS.toNanos(95);

  private record Reading(long nanos, long total) {}

  private final Deque<Reading> readings = new ArrayDeque<>();

  Rate() {}

  synchronized void tick(long nanos, LongSupplier total) {
    if (readings.isEmpty() || nanos - readings.getLast().nanos() >= BETWEEN_READINGS) {
      readings.add(new Reading(nanos, total.getAsLong()));
      if (readings.size() > READINGS) {
        readings.remove();
      }
    }
  }

  public synchronized double perSecond() {
    if (readings.size() < 2) {
      return 0;
    }
    Reading first = readings.getFirst();
    Reading last = readings.getLast();
    return (last.total() - first.total()) * 1e9 / (last.nanos() - first.nanos());
  }
}

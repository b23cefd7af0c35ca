package io.holdfast.node.command;

import java.util.concurrent.TimeUnit;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * The time that keys expire by: this host's, unless it disagrees with the master's.
 *
 * <p>Expiry times are absolute, so a replica whose clock is an hour fast would hide every key, and
 * drop them all on promotion. Instead it keeps the master's time. Once master itself, it drifts
 * towards its host's clock by 1%, so no time to live is off by more than that.
 */
public final class Clock {
  /** A difference this small is as likely to be the network's delay. */
  private static final long TOLERANCE_MILLIS = 500;

  private static final int DRIFT_DIVISOR = 100;

  private record Reading(long millis, long nanos) {}

  private final LongSupplier host;
  private volatile @Nullable Reading masters;

  public Clock(LongSupplier hostMillis) {
    this.host = hostMillis;
  }

  public long millis() {
    long here = host.getAsLong();
    Reading reading = masters;
    if (reading == null) {
      return here;
    }
    long elapsed = TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - reading.nanos());
    long there = reading.millis() + elapsed;
    long drift = elapsed / DRIFT_DIVISOR;
    if (Math.abs(here - there) <= drift) {
      masters = null;
    }
    return Math.clamp(here, there - drift, there + drift);
  }

  /** Takes a fresh reading of the master's clock. */
  public void follow(long mastersMillis) {
    boolean agrees = Math.abs(host.getAsLong() - mastersMillis) <= TOLERANCE_MILLIS;
    masters = agrees ? null : new Reading(mastersMillis, System.nanoTime());
  }
}

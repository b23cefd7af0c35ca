package io.holdfast.node.state;

import java.util.concurrent.TimeUnit;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * The time that keys expire by: this host's, unless it disagrees with the master's.
 *
 * <p>Expiry times are absolute, so a replica whose clock is an hour fast would hide every key, and
 * drop them all on promotion. Instead it keeps the master's time. Once master itself, it drifts
 * towards its host's clock by 1%, so no time to live is off by more than that.
 *
 * <p>A reading of the master's clock may have waited for any length of time, in a queue or through
 * a freeze. So by itself it proves only that the time is at least that. To set the clock back takes
 * a reading whose age is known, as in Cristian's algorithm.
 */
public final class Clock {
  /** A difference this small is as likely to be the network's delay. */
  private static final long TOLERANCE_MILLIS = 500;

  private static final int DRIFT_DIVISOR = 100;

  private record Reading(long millis, long nanos) {
    long elapsed() {
      return TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - nanos);
    }
  }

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
    long elapsed = reading.elapsed();
    long there = reading.millis() + elapsed;
    long drift = elapsed / DRIFT_DIVISOR;
    if (Math.abs(here - there) <= drift) {
      masters = null;
    }
    return Math.clamp(here, there - drift, there + drift);
  }

  /** Takes a reading of the master's clock that was made at most {@code ageMillis} ago. */
  public void follow(long mastersMillis, long ageMillis) {
    keepBetween(mastersMillis, mastersMillis + ageMillis);
  }

  /**
   * Takes a reading of unknown age.
   *
   * @return false if it is well behind this clock: either it is old, or this clock is fast
   */
  public boolean advanceTo(long mastersMillis) {
    return keepBetween(mastersMillis, Long.MAX_VALUE) - mastersMillis <= TOLERANCE_MILLIS;
  }

  /** Moves the clock as little as the bounds allow, and returns its time. */
  private long keepBetween(long earliest, long latest) {
    long here = host.getAsLong();
    Reading reading = masters;
    long before = reading == null ? here : reading.millis() + reading.elapsed();
    long there = Math.clamp(before, earliest, latest);
    boolean agrees = Math.abs(here - there) <= TOLERANCE_MILLIS;
    masters = agrees ? null : new Reading(there, System.nanoTime());
    return there;
  }
}

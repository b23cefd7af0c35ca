package io.holdfast.protocol.cluster;

import io.holdfast.protocol.Address;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import org.jspecify.annotations.Nullable;

/**
 * A moment at which a shard went on without a copy that was known to hold every acknowledged write.
 * It stays in the map until an operator dismisses it. Times are the leading sentinel's wall clock.
 *
 * @param epoch the one that began with the loss
 * @param node the master of that epoch
 * @param keptUntilMillis about when the data that was kept was last up to date; null if none was
 */
public record Loss(
    Kind kind, long epoch, long timeMillis, Address node, @Nullable Long keptUntilMillis) {

  /** How it came about. */
  public enum Kind {
    /** Every in-sync copy may have lost what it had not flushed. */
    POSSIBLE,
    /** A node that was not in sync was promoted. */
    FORCED,
    /** No node had any data. */
    EMPTY_START
  }

  /** Continues a sentence about the shard. */
  @Override
  public String toString() {
    String at = " at " + time(timeMillis);
    if (keptUntilMillis == null) {
      return "started empty"
          + at
          + (kind == Kind.FORCED ? ", by force" : "")
          + ": any keys that it had are lost";
    }
    return kind == Kind.POSSIBLE
        ? "went on from the longest log"
            + at
            + ", after every in-sync copy had lost its power or its disk: the last 0.2 s of writes before about "
            + time(keptUntilMillis)
            + " may be lost"
        : "was forced to go on from "
            + node
            + at
            + ": writes after about "
            + time(keptUntilMillis)
            + " may be lost";
  }

  private static Instant time(long millis) {
    return Instant.ofEpochMilli(millis).truncatedTo(ChronoUnit.SECONDS);
  }
}

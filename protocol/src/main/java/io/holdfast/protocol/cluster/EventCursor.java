package io.holdfast.protocol.cluster;

import java.util.function.LongPredicate;
import java.util.function.Predicate;

/**
 * A reader's place in the sentinels' numbered events. Events may be offered again and again, from
 * several sentinels; each is passed on once, and a gap is reported. Not thread-safe.
 */
public final class EventCursor {
  private static final long UNKNOWN = Long.MAX_VALUE;

  private long last;
  private long lastMillis = UNKNOWN;
  private long firstMillis = UNKNOWN;

  /** Starts after the event of this number. */
  public EventCursor(long last) {
    this.last = last;
  }

  public long last() {
    return last;
  }

  /** Whether this is the very event that the cursor stands at, so that the numbering holds. */
  public boolean isAt(ClusterEvent event) {
    return event.number() == last && event.timeMillis() == lastMillis;
  }

  /** Whether this is the first event of a later group of sentinels, which counts from 1 again. */
  public boolean beginsNewGroup(ClusterEvent event) {
    return event.number() == 1
        && event.timeMillis() > (firstMillis == UNKNOWN ? lastMillis : firstMillis);
  }

  /**
   * Passes an event on unless it is a repeat. Either receiver may decline by returning false.
   *
   * @param gap is first told how many events were missed, if any were
   * @return false if one declined, in which case the event should be offered again later
   */
  public boolean offer(ClusterEvent event, LongPredicate gap, Predicate<ClusterEvent> reader) {
    long missed = event.number() - last - 1;
    if (missed > 0) {
      if (!gap.test(missed)) {
        return false;
      }
      last += missed;
    }
    if (missed >= 0) {
      if (!reader.test(event)) {
        return false;
      }
      last++;
    }
    if (event.number() == last && (missed >= 0 || lastMillis == UNKNOWN)) {
      lastMillis = event.timeMillis();
    }
    if (event.number() == 1 && firstMillis == UNKNOWN) {
      firstMillis = event.timeMillis();
    }
    return true;
  }
}

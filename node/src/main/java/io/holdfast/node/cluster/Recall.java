package io.holdfast.node.cluster;

import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The taking back of old values from near caches. It is over when each of them has acknowledged its
 * invalidation or has run out of lease. Until then no reply may show, or vouch for, the new values.
 *
 * <p>Any thread may use it. Null stands for a recall with nothing to wait for.
 */
public final class Recall {
  /** One client must acknowledge this many invalidations, unless that time comes first. */
  public record Wait(ClientLease lease, long count, long until) {
    boolean isOver(long now) {
      return lease.hasAcknowledged(count) || now >= until;
    }

    private Wait and(Wait other) {
      return new Wait(lease, Math.max(count, other.count), Math.max(until, other.until));
    }
  }

  /** Gathers waits, and keeps one for each client. */
  public static final class Builder {
    private @Nullable Map<ClientLease, Wait> waits;

    public void add(@Nullable Wait wait) {
      if (wait != null) {
        if (waits == null) {
          waits = new HashMap<>();
        }
        waits.merge(wait.lease(), wait, Wait::and);
      }
    }

    /** Returns the recall of all that was added, and starts afresh. */
    public @Nullable Recall build() {
      if (waits == null) {
        return null;
      }
      Recall recall = new Recall(waits.values().toArray(Wait[]::new));
      waits = null;
      return recall;
    }
  }

  private final Wait[] waits;

  /** How many are known to be over. A race can only make a thread look at some again. */
  private int over;

  private Recall(Wait[] waits) {
    this.waits = waits;
  }

  /** Returns a recall that is over when both of these are. */
  public static @Nullable Recall both(@Nullable Recall first, @Nullable Recall second, long now) {
    if (first == null || first.equals(second) || first.isOver(now)) {
      return second;
    } else if (second == null || second.isOver(now)) {
      return first;
    }
    Builder both = new Builder();
    first.addRestTo(both, now);
    second.addRestTo(both, now);
    return both.build();
  }

  public boolean isOver(long now) {
    return nextCheck(now) == now;
  }

  /** When to ask again if no client acknowledges meanwhile; {@code now} if it is over. */
  public long nextCheck(long now) {
    int next = over;
    while (next < waits.length && waits[next].isOver(now)) {
      next++;
    }
    over = next;
    return next == waits.length ? now : waits[next].until();
  }

  private void addRestTo(Builder builder, long now) {
    for (int i = over; i < waits.length; i++) {
      builder.add(waits[i].isOver(now) ? null : waits[i]);
    }
  }
}

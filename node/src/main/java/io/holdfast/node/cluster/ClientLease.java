package io.holdfast.node.cluster;

import org.jspecify.annotations.Nullable;

/**
 * A master's account of one near cache: until when it may serve hits, and which invalidations it
 * has acknowledged.
 *
 * <p>Invalidations and the answers to renewals reach the client in one order. So a lease that is
 * granted after an invalidation is useless until the client has taken that in, and the invalidation
 * need wait only for the lease as it stood. That is why a stalled client delays writers once.
 *
 * <p>Any thread may use it. Times are nanoseconds on a monotonic clock.
 */
public final class ClientLease {
  /** No lease is longer. A process that may have granted one before it restarted waits this out. */
  public static final long LONGEST = Leases.CLIENT;

  private long until = Long.MIN_VALUE;
  private long sent;
  private long sentBeforeRenewal;
  private volatile long acknowledged;

  /**
   * Extends the lease, as far as the master's own reaches. Answer after the invalidations so far.
   *
   * @param now must be read before the state is
   * @return how long the client may use it, from the time it asked; 0 if it gets none
   */
  public synchronized long renew(long now, ServingState state) {
    // A client that renewed and never acknowledged would delay every write, and not just one.
    boolean keepsUp = acknowledged >= sentBeforeRenewal;
    sentBeforeRenewal = sent;
    if (!keepsUp || state.mode() != ServingState.Mode.MASTER || !state.leased(now)) {
      return 0;
    }
    long end = Math.min(now + LONGEST, state.servesUntil());
    until = Math.max(until, end);
    return Leases.usable(end - now);
  }

  /** Sends one invalidation. Returns what to wait for, or null if the client holds no lease. */
  public synchronized Recall.@Nullable Wait invalidate(long now, Runnable send) {
    sent++;
    send.run();
    return outstanding(now);
  }

  /** What to wait for if every invalidation so far must have taken effect, or null. */
  public synchronized Recall.@Nullable Wait outstanding(long now) {
    return isOver(now) || acknowledged >= sent ? null : new Recall.Wait(this, sent, until);
  }

  /** The client has applied this many invalidations. Returns false if fewer were sent. */
  public synchronized boolean acknowledge(long count) {
    if (count > sent) {
      return false;
    }
    acknowledged = Math.max(acknowledged, count);
    return true;
  }

  /** The client says that it serves no more hits. A closed connection does not prove that. */
  public synchronized void release() {
    acknowledged = sent;
    until = Long.MIN_VALUE;
  }

  public synchronized boolean isOver(long now) {
    return now >= until;
  }

  boolean hasAcknowledged(long count) {
    return acknowledged >= count;
  }
}

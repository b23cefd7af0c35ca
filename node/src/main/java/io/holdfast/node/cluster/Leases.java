package io.holdfast.node.cluster;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

/**
 * How long leases last. A holder times its lease from before it was granted, and a granter from
 * after it was asked for, so their clocks need only run at nearly the same rate.
 */
final class Leases {
  /** No lease is longer, however slow the network. */
  static final long LONGEST = SECONDS.toNanos(1);

  private static final long MASTER = MILLISECONDS.toNanos(250);

  /** Writes wait this long for a dead replica, so it is as short as renewal allows. */
  private static final long REPLICA = MILLISECONDS.toNanos(150);

  /** A near cache's. Writers wait this long for a client that has stalled. */
  static final long CLIENT = MILLISECONDS.toNanos(200);

  private Leases() {}

  static long forMaster(long roundTrip) {
    return Math.min(LONGEST, MASTER + 2 * roundTrip);
  }

  static long forReader(long roundTrip) {
    return Math.min(LONGEST, REPLICA + 2 * roundTrip);
  }

  /** The part of a lease that its holder uses. The rest allows for clock rates 3% apart. */
  static long usable(long lease) {
    return lease - lease / 32;
  }
}

package io.holdfast.node.replication;

/**
 * Shares one replica's link between the master's writers and what the replica has yet to catch up
 * on. Writers that are faster than the link would otherwise keep it out of the in-sync set for
 * ever. Writers that use less than half of the link are not held up.
 *
 * <p>Each method returns the offset past which writers must pause.
 */
final class Throttle {
  static final long NONE = Long.MAX_VALUE;

  /** A lag that even a slow link clears quickly enough for the replica to join. */
  static final long LEAST_LAG = 16 << 10;

  private static final long NOT_BEGUN = -1;

  private final long mostCredit;
  private long syncLimit;
  private long firstAcknowledged = NOT_BEGUN;
  private long firstLag;

  /** {@code mostCredit} is the longest burst that writers may make during a full sync. */
  Throttle(long mostCredit) {
    this.mostCredit = mostCredit;
  }

  void beginSync(long tail) {
    syncLimit = tail + mostCredit;
  }

  void sentSnapshot(long bytes, long tail) {
    syncLimit = Math.min(syncLimit + bytes, tail + mostCredit);
  }

  /** While the link is full, the log may grow by one byte for each byte of the snapshot. */
  long whileSyncing(long tail, boolean linkIsFull) {
    if (linkIsFull) {
      return syncLimit;
    }
    syncLimit = Math.max(syncLimit, tail);
    return NONE;
  }

  /** The log may grow by one byte for every two that the replica acknowledges. */
  long whileCatchingUp(long tail, long acknowledged) {
    if (firstAcknowledged == NOT_BEGUN) {
      firstAcknowledged = acknowledged;
      firstLag = tail - acknowledged;
    }
    return acknowledged + Math.max(LEAST_LAG, firstLag - (acknowledged - firstAcknowledged) / 2);
  }

  long release() {
    firstAcknowledged = NOT_BEGUN;
    return NONE;
  }
}

package io.holdfast.node.replication;

import io.holdfast.node.memory.PagePool;
import io.holdfast.node.store.Store;

/**
 * How much a master may hold so that one replica, which cannot evict, stays within its own limit.
 *
 * <p>The same keys take different room on different nodes. So the cap is the replica's limit less a
 * discount, which grows while the replica overflows with the master under the cap, and melts while
 * it has room. The discount changes once a lap of the log, so no overflow is counted twice.
 */
public final class MemoryCap {
  private static final long NO_LAP = -1;
  private static final long MB = 1 << 20;
  private static final long TOLERANCE = MB;

  private long limit = Long.MAX_VALUE;
  private long room;
  private long discount;
  private long lapEnd = NO_LAP;

  /**
   * Whether a replica with this limit can take the master's data as it is. One with as much memory
   * as the master may use always can, even while a script has left the master over its limit.
   */
  public static boolean fits(long limit, Store master) {
    return PagePool.usable(limit) >= master.effectiveLimit()
        || master.pool().used() - TOLERANCE <= limit;
  }

  /** Why such a replica must wait, in a line for operators. */
  public static String shortfall(long limit, Store master) {
    return ("a maxmemory of %d MB is too small for the shard's %d MB of data;"
            + " restart the replica with --maxmemory %dmb")
        .formatted(limit / MB, master.pool().used() / MB, Math.ceilDiv(master.pool().limit(), MB));
  }

  /** Leaves a margin over {@link #fits}, so that a standby at the edge does not come and go. */
  boolean isOutgrown(Store master) {
    return isKnown() && !fits(limit, master) && !fits(limit + limit / 32, master);
  }

  boolean isKnown() {
    return limit != Long.MAX_VALUE;
  }

  long bytes() {
    return limit - discount;
  }

  private boolean admits(long used) {
    return used - TOLERANCE <= bytes();
  }

  void setLimit(long bytes) {
    limit = bytes;
  }

  void setRoom(long bytes) {
    room = bytes;
  }

  void review(long used, long tail, long acknowledged) {
    if (!admits(used)) {
      lapEnd = NO_LAP;
    } else if (lapEnd == NO_LAP) {
      lapEnd = tail;
    } else if (acknowledged >= lapEnd && isKnown()) {
      long change = room < -TOLERANCE ? -room : -Math.max(0, room) / 4;
      discount = Math.clamp(discount + change, 0, limit / 4);
      lapEnd = NO_LAP;
    }
  }
}

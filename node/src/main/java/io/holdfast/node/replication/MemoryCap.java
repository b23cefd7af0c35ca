package io.holdfast.node.replication;

/**
 * How much a master may hold so that one replica, which cannot evict, stays within its own limit.
 *
 * <p>The same keys take different room on different nodes. So the cap is the replica's limit less a
 * discount, which grows while the replica overflows with the master under the cap, and melts while
 * it has room. The discount changes once a lap of the log, so no overflow is counted twice.
 */
final class MemoryCap {
  private static final long NO_LAP = -1;
  private static final long TOLERANCE = 1 << 20;

  private long limit = Long.MAX_VALUE;
  private long room;
  private long discount;
  private long lapEnd = NO_LAP;

  boolean isKnown() {
    return limit != Long.MAX_VALUE;
  }

  long bytes() {
    return limit - discount;
  }

  boolean admits(long used) {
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

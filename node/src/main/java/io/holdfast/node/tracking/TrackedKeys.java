package io.holdfast.node.tracking;

import org.jspecify.annotations.Nullable;

/**
 * The tracked keys of one database in one partition, whose lock guards them. It is a chained hash
 * table of its own, so that a write can look its key up where it lies, and make no garbage.
 */
final class TrackedKeys {
  private static final int FEWEST_BUCKETS = 4;

  private @Nullable TrackedKey[] buckets = new TrackedKey[FEWEST_BUCKETS];
  private int size;

  /** Where {@link #victim} looks next. */
  private int hand;

  int size() {
    return size;
  }

  @Nullable TrackedKey find(long key, int length, long hash) {
    TrackedKey found = buckets[bucketOf(hash)];
    while (found != null && !found.is(key, length, hash)) {
      found = found.next;
    }
    return found;
  }

  void add(TrackedKey key) {
    link(key);
    if (++size > buckets.length) {
      resize(2 * buckets.length);
    }
  }

  void remove(TrackedKey key) {
    int bucket = bucketOf(key.hash);
    if (key.equals(buckets[bucket])) {
      buckets[bucket] = key.next;
    }
    for (TrackedKey before = buckets[bucket]; before != null; before = before.next) {
      if (key.equals(before.next)) {
        before.next = key.next;
      }
    }
    if (--size < buckets.length / 8) {
      resize(buckets.length / 2);
    }
  }

  /** Picks the oldest key of the next bucket that has any. There must be one. */
  TrackedKey victim() {
    TrackedKey oldest;
    do {
      // A wide step, or the keys that are left would crowd together ahead of the hand.
      hand = (hand + 0x9E3779B9) & (buckets.length - 1);
      oldest = buckets[hand];
    } while (oldest == null);
    while (oldest.next != null) {
      oldest = oldest.next;
    }
    return oldest;
  }

  private void resize(int length) {
    @Nullable TrackedKey[] old = buckets;
    buckets = new TrackedKey[length];
    for (TrackedKey key : old) {
      while (key != null) {
        TrackedKey next = key.next;
        link(key);
        key = next;
      }
    }
  }

  private void link(TrackedKey key) {
    int bucket = bucketOf(key.hash);
    key.next = buckets[bucket];
    buckets[bucket] = key;
  }

  private int bucketOf(long hash) {
    return (int) (hash >>> 8) & (buckets.length - 1);
  }
}

package io.holdfast.node.memcached;

/** What a meta reply may tell of an item as it was before the request changed it. Reused. */
final class Sighting {
  long now;
  long expiry;
  long idleMillis;
  boolean used;
  boolean created;

  /** Whether this request won the right to refresh the item. */
  boolean won;
}

package io.holdfast.node.rdb;

/**
 * Receives a value: {@link #begin}, the calls of its type, and {@link #end}.
 *
 * <pre>
 * STRING                 element
 * LIST, SET              element*
 * SORTED_SET             member*
 * HASH, HASH_WITH_TTLS   field*
 * STREAM                 (entry field+)* streamInfo (group consumer* pending*)*
 * </pre>
 *
 * <p>A slice is valid only during the call. Times are in milliseconds since 1970, and may be past.
 * The two halves of a stream id are unsigned.
 */
public interface ValueVisitor {
  /** Stands for a time or a count that is absent or unknown. */
  long NONE = -1;

  void begin(RdbType type);

  /** A string's bytes, a list's next element from the head, or a set's member. */
  void element(Slice element);

  /** A sorted set's member, in no particular order. The score is never NaN. */
  void member(Slice member, double score);

  /** A field of a hash or stream entry. Only in a hash with TTLs can it have an expiry. */
  void field(Slice name, Slice value, long expiresAt);

  /** A stream's next entry, in ascending order. That many fields follow. */
  void entry(long millis, long sequence, int fields);

  /** A stream's last id, its highest deleted id, and how many entries it has ever had. */
  void streamInfo(
      long lastMillis, long lastSequence, long deletedMillis, long deletedSequence, long added);

  /** A consumer group, with its last delivered id. {@code entriesRead} may be {@link #NONE}. */
  void group(Slice name, long lastMillis, long lastSequence, long entriesRead);

  /** A consumer of the latest group. {@code activeAt} is {@link #NONE} if it has read nothing. */
  void consumer(Slice name, long seenAt, long activeAt);

  /**
   * The latest group's next pending entry, in ascending order.
   *
   * @param consumer its owner's place among the group's consumers, from 0
   */
  void pending(long millis, long sequence, int consumer, long deliveredAt, long deliveries);

  void end();
}

// Generated from AsyncSortedSetRangeCommands.java by BlockingFormsTest. Do not edit.
package io.holdfast.client;

import java.util.List;

/**
 * Commands on ranges of sorted sets, and on several sets together. Plain ranges include both ends,
 * and negative ranks count from the top.
 *
 * @param <V> the type of the values
 */
public interface SortedSetRangeCommands<V> extends Runner<V> {
  /** Returns the number of members with a score in a range. */
  default long zcount(String key, double min, double max) {
    return new Immediate<>(this).zcount(key, min, max).join();
  }

  /** Returns the number of members in a range of scores or names. */
  default long zcount(String key, Range range) {
    return new Immediate<>(this).zcount(key, range).join();
  }

  /** Returns the members in a range of ranks, lowest score first. */
  default List<Scored<V>> zrange(String key, long first, long last) {
    return new Immediate<>(this).zrange(key, first, last).join();
  }

  /** Returns the members in a range of ranks or scores, with their scores. */
  default List<Scored<V>> zrange(String key, Range range) {
    return new Immediate<>(this).zrange(key, range).join();
  }

  /** Returns the members in a range of ranks, highest score first. */
  default List<Scored<V>> zrevrange(String key, long first, long last) {
    return new Immediate<>(this).zrevrange(key, first, last).join();
  }

  /** Returns up to {@code limit} members with a score in a range, lowest first. */
  default List<Scored<V>> zrangeByScore(String key, double min, double max, int limit) {
    return new Immediate<>(this).zrangeByScore(key, min, max, limit).join();
  }

  /** Removes the members in a range of ranks, and returns how many there were. */
  default long zremrangeByRank(String key, long first, long last) {
    return new Immediate<>(this).zremrangeByRank(key, first, last).join();
  }

  /** Removes the members with a score in a range, and returns how many there were. */
  default long zremrangeByScore(String key, double min, double max) {
    return new Immediate<>(this).zremrangeByScore(key, min, max).join();
  }

  /** Stores the union of sorted sets, adding up scores, and returns its size. */
  default long zunionstore(String destination, String... keys) {
    return new Immediate<>(this).zunionstore(destination, keys).join();
  }

  /** Stores the union of sorted sets, and returns its size. */
  default long zunionstore(String destination, Combination sets) {
    return new Immediate<>(this).zunionstore(destination, sets).join();
  }

  /** Stores the intersection of sorted sets, adding up scores, and returns its size. */
  default long zinterstore(String destination, String... keys) {
    return new Immediate<>(this).zinterstore(destination, keys).join();
  }

  /** Stores the intersection of sorted sets, and returns its size. */
  default long zinterstore(String destination, Combination sets) {
    return new Immediate<>(this).zinterstore(destination, sets).join();
  }

  /** Returns the members in a range of any kind. */
  default List<V> zrangeMembers(String key, Range range) {
    return new Immediate<>(this).zrangeMembers(key, range).join();
  }

  /** Stores the members in a range, and returns how many there are. */
  default long zrangestore(String destination, String key, Range range) {
    return new Immediate<>(this).zrangestore(destination, key, range).join();
  }

  /** Removes the members in a range, and returns how many there were. */
  default long zremrange(String key, Range range) {
    return new Immediate<>(this).zremrange(key, range).join();
  }

  /** Returns the members that are in any of the sets, lowest score first. */
  default List<Scored<V>> zunion(Combination sets) {
    return new Immediate<>(this).zunion(sets).join();
  }

  /** Returns the members that are in all the sets, lowest score first. */
  default List<Scored<V>> zinter(Combination sets) {
    return new Immediate<>(this).zinter(sets).join();
  }

  /** Returns the members of the first set that are in none of the others. */
  default List<Scored<V>> zdiff(String... keys) {
    return new Immediate<>(this).zdiff(keys).join();
  }

  /** Stores the first set less the others, and returns its size. */
  default long zdiffstore(String destination, String... keys) {
    return new Immediate<>(this).zdiffstore(destination, keys).join();
  }

  /**
   * Returns how many members are in all the sets, counting up to {@code limit} unless that is 0.
   */
  default long zintercard(long limit, String... keys) {
    return new Immediate<>(this).zintercard(limit, keys).join();
  }
}

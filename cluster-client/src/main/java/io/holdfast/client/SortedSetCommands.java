// Generated from AsyncSortedSetCommands.java by BlockingFormsTest. Do not edit.
package io.holdfast.client;

import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Commands on the members of sorted sets.
 *
 * @param <V> the type of the values
 */
public interface SortedSetCommands<V> extends Runner<V> {
  /** Adds a member or changes its score, and returns whether it is new. */
  default boolean zadd(String key, double score, V member) {
    return new Immediate<>(this).zadd(key, score, member).join();
  }

  /** Adds members or changes their scores, and returns how many are new. */
  default long zadd(String key, List<Scored<V>> members) {
    return new Immediate<>(this).zadd(key, members).join();
  }

  /** Adds an amount to a member's score, and returns the result. */
  default double zincrBy(String key, double amount, V member) {
    return new Immediate<>(this).zincrBy(key, amount, member).join();
  }

  /** Removes members, and returns how many there were. */
  @SuppressWarnings("unchecked")
  default long zrem(String key, V... members) {
    return new Immediate<>(this).zrem(key, members).join();
  }

  /** Returns a member's score, or null. */
  default @Nullable Double zscore(String key, V member) {
    return new Immediate<>(this).zscore(key, member).join();
  }

  /** Returns a member's rank from the lowest score, or null. */
  default @Nullable Long zrank(String key, V member) {
    return new Immediate<>(this).zrank(key, member).join();
  }

  /** Returns a member's rank from the highest score, or null. */
  default @Nullable Long zrevrank(String key, V member) {
    return new Immediate<>(this).zrevrank(key, member).join();
  }

  /** Returns the number of members. */
  default long zcard(String key) {
    return new Immediate<>(this).zcard(key).join();
  }

  /** Removes and returns up to {@code count} members with the lowest scores. */
  default List<Scored<V>> zpopmin(String key, int count) {
    return new Immediate<>(this).zpopmin(key, count).join();
  }

  /** Removes and returns up to {@code count} members with the highest scores. */
  default List<Scored<V>> zpopmax(String key, int count) {
    return new Immediate<>(this).zpopmax(key, count).join();
  }

  /**
   * Removes and returns the lowest member of the first set that has one, or null if none does in
   * time.
   */
  default @Nullable Keyed<Scored<V>> bzpopmin(Duration wait, String... keys) {
    return new Immediate<>(this).bzpopmin(wait, keys).join();
  }

  /**
   * Removes and returns the highest member of the first set that has one, or null if none does in
   * time.
   */
  default @Nullable Keyed<Scored<V>> bzpopmax(Duration wait, String... keys) {
    return new Immediate<>(this).bzpopmax(wait, keys).join();
  }

  /**
   * Adds a member or changes its score if the conditions hold, and returns whether anything
   * changed.
   */
  default boolean zaddIf(String key, double score, V member, Condition... conditions) {
    return new Immediate<>(this).zaddIf(key, score, member, conditions).join();
  }

  /**
   * Adds or rescores each member for which the conditions hold, and returns how many were added or
   * changed.
   */
  default long zaddIf(String key, List<Scored<V>> members, Condition... conditions) {
    return new Immediate<>(this).zaddIf(key, members, conditions).join();
  }

  /**
   * Adds an amount to a member's score if the conditions hold, and returns the result, or else
   * null.
   */
  default @Nullable Double zincrByIf(String key, double amount, V member, Condition... conditions) {
    return new Immediate<>(this).zincrByIf(key, amount, member, conditions).join();
  }

  /** Returns the members' scores in order, with null for each that is missing. */
  @SuppressWarnings("unchecked")
  default List<@Nullable Double> zmscore(String key, V... members) {
    return new Immediate<>(this).zmscore(key, members).join();
  }

  /** Returns a member's rank from the lowest score, paired with its score, or null. */
  default @Nullable Scored<Long> zrankWithScore(String key, V member) {
    return new Immediate<>(this).zrankWithScore(key, member).join();
  }

  /** Returns a member's rank from the highest score, paired with its score, or null. */
  default @Nullable Scored<Long> zrevrankWithScore(String key, V member) {
    return new Immediate<>(this).zrevrankWithScore(key, member).join();
  }

  /** Returns up to {@code count} distinct random members; a negative count allows repeats. */
  default List<Scored<V>> zrandmember(String key, int count) {
    return new Immediate<>(this).zrandmember(key, count).join();
  }

  /** Removes and returns up to {@code count} members of the first set that has any, or null. */
  default @Nullable Keyed<List<Scored<V>>> zmpop(Extreme end, int count, String... keys) {
    return new Immediate<>(this).zmpop(end, count, keys).join();
  }

  /** Like {@link #zmpop}, but waits for a member. */
  default @Nullable Keyed<List<Scored<V>>> bzmpop(
      Duration wait, Extreme end, int count, String... keys) {
    return new Immediate<>(this).bzmpop(wait, end, count, keys).join();
  }
}

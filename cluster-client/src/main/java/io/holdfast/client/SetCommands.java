// Generated from AsyncSetCommands.java by BlockingFormsTest. Do not edit.
package io.holdfast.client;

import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Commands on sets.
 *
 * @param <V> the type of the values
 */
public interface SetCommands<V> extends Runner<V> {
  /** Adds members, and returns how many are new. */
  @SuppressWarnings("unchecked")
  default long sadd(String key, V... members) {
    return new Immediate<>(this).sadd(key, members).join();
  }

  /** Removes members, and returns how many there were. */
  @SuppressWarnings("unchecked")
  default long srem(String key, V... members) {
    return new Immediate<>(this).srem(key, members).join();
  }

  /** Returns whether a value is a member. */
  default boolean sismember(String key, V member) {
    return new Immediate<>(this).sismember(key, member).join();
  }

  /** Returns every member. */
  default Set<V> smembers(String key) {
    return new Immediate<>(this).smembers(key).join();
  }

  /** Returns the number of members. */
  default long scard(String key) {
    return new Immediate<>(this).scard(key).join();
  }

  /** Removes and returns a random member, or null. */
  default @Nullable V spop(String key) {
    return new Immediate<>(this).spop(key).join();
  }

  /** Removes and returns up to {@code count} random members. */
  default Set<V> spop(String key, int count) {
    return new Immediate<>(this).spop(key, count).join();
  }

  /** Returns up to {@code count} distinct random members. */
  default List<V> srandmember(String key, int count) {
    return new Immediate<>(this).srandmember(key, count).join();
  }

  /** Moves a member from one set to another, and returns whether it was there. */
  default boolean smove(String source, String destination, V member) {
    return new Immediate<>(this).smove(source, destination, member).join();
  }

  /** Returns the members that are in all the sets. */
  default Set<V> sinter(String... keys) {
    return new Immediate<>(this).sinter(keys).join();
  }

  /** Returns the members that are in any of the sets. */
  default Set<V> sunion(String... keys) {
    return new Immediate<>(this).sunion(keys).join();
  }

  /** Returns the members of the first set that are in none of the others. */
  default Set<V> sdiff(String... keys) {
    return new Immediate<>(this).sdiff(keys).join();
  }

  /** Stores the intersection of sets, and returns its size. */
  default long sinterstore(String destination, String... keys) {
    return new Immediate<>(this).sinterstore(destination, keys).join();
  }

  /** Stores the union of sets, and returns its size. */
  default long sunionstore(String destination, String... keys) {
    return new Immediate<>(this).sunionstore(destination, keys).join();
  }

  /** Stores the first set less the others, and returns its size. */
  default long sdiffstore(String destination, String... keys) {
    return new Immediate<>(this).sdiffstore(destination, keys).join();
  }

  /** Returns whether each value is a member. */
  @SuppressWarnings("unchecked")
  default List<Boolean> smismember(String key, V... members) {
    return new Immediate<>(this).smismember(key, members).join();
  }

  /**
   * Returns how many members are in all the sets, counting up to {@code limit} unless that is 0.
   */
  default long sintercard(long limit, String... keys) {
    return new Immediate<>(this).sintercard(limit, keys).join();
  }
}

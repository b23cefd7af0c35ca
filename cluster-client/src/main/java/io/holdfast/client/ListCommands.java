// Generated from AsyncListCommands.java by BlockingFormsTest. Do not edit.
package io.holdfast.client;

import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Commands on lists. Negative indexes count from the tail. A blocking command gets its wait on top
 * of the client's timeout.
 *
 * @param <V> the type of the values
 */
public interface ListCommands<V> extends Runner<V> {
  /** Adds elements at the head, and returns the new length. */
  @SuppressWarnings("unchecked")
  default long lpush(String key, V... elements) {
    return new Immediate<>(this).lpush(key, elements).join();
  }

  /** Adds elements at the tail, and returns the new length. */
  @SuppressWarnings("unchecked")
  default long rpush(String key, V... elements) {
    return new Immediate<>(this).rpush(key, elements).join();
  }

  /** Removes and returns the head, or null. */
  default @Nullable V lpop(String key) {
    return new Immediate<>(this).lpop(key).join();
  }

  /** Removes and returns up to {@code count} elements from the head. */
  default List<V> lpop(String key, int count) {
    return new Immediate<>(this).lpop(key, count).join();
  }

  /** Removes and returns the tail, or null. */
  default @Nullable V rpop(String key) {
    return new Immediate<>(this).rpop(key).join();
  }

  /** Removes and returns up to {@code count} elements from the tail. */
  default List<V> rpop(String key, int count) {
    return new Immediate<>(this).rpop(key, count).join();
  }

  /** Removes and returns the head of the first list that has one, or null if none does in time. */
  default @Nullable Keyed<V> blpop(Duration wait, String... keys) {
    return new Immediate<>(this).blpop(wait, keys).join();
  }

  /** Removes and returns the tail of the first list that has one, or null if none does in time. */
  default @Nullable Keyed<V> brpop(Duration wait, String... keys) {
    return new Immediate<>(this).brpop(wait, keys).join();
  }

  /** Moves an element from one list to another, and returns it or null. */
  default @Nullable V lmove(String source, String destination, Side from, Side to) {
    return new Immediate<>(this).lmove(source, destination, from, to).join();
  }

  /** Moves an element from one list to another, and returns it, or null if none comes in time. */
  default @Nullable V blmove(String source, String destination, Side from, Side to, Duration wait) {
    return new Immediate<>(this).blmove(source, destination, from, to, wait).join();
  }

  /** Returns the length. */
  default long llen(String key) {
    return new Immediate<>(this).llen(key).join();
  }

  /** Returns the element at an index, or null. */
  default @Nullable V lindex(String key, long index) {
    return new Immediate<>(this).lindex(key, index).join();
  }

  /** Returns the index of an element's first occurrence, or null. */
  default @Nullable Long lpos(String key, V element) {
    return new Immediate<>(this).lpos(key, element).join();
  }

  /**
   * Returns the indexes of up to {@code count} occurrences, from the one numbered {@code rank} on,
   * among {@code maxLength} elements. A negative rank counts from the tail, and a count or length
   * of 0 means all.
   */
  default List<Long> lpos(String key, V element, long rank, int count, long maxLength) {
    return new Immediate<>(this).lpos(key, element, rank, count, maxLength).join();
  }

  /** Returns the elements from {@code first} to {@code last}, both included. */
  default List<V> lrange(String key, long first, long last) {
    return new Immediate<>(this).lrange(key, first, last).join();
  }

  /** Replaces the element at an index. */
  default void lset(String key, long index, V element) {
    new Immediate<>(this).lset(key, index, element).join();
  }

  /**
   * Inserts an element on one side of {@code pivot}, and returns the new length, or -1 without a
   * pivot.
   */
  default long linsert(String key, Side side, V pivot, V element) {
    return new Immediate<>(this).linsert(key, side, pivot, element).join();
  }

  /**
   * Removes {@code count} occurrences (from the tail if negative, all if 0), and returns how many
   * went.
   */
  default long lrem(String key, long count, V element) {
    return new Immediate<>(this).lrem(key, count, element).join();
  }

  /** Keeps only the elements from {@code first} to {@code last}, both included. */
  default void ltrim(String key, long first, long last) {
    new Immediate<>(this).ltrim(key, first, last).join();
  }

  /** Adds elements at the head of a list that exists, and returns the new length, or 0. */
  @SuppressWarnings("unchecked")
  default long lpushx(String key, V... elements) {
    return new Immediate<>(this).lpushx(key, elements).join();
  }

  /** Adds elements at the tail of a list that exists, and returns the new length, or 0. */
  @SuppressWarnings("unchecked")
  default long rpushx(String key, V... elements) {
    return new Immediate<>(this).rpushx(key, elements).join();
  }

  /** Removes and returns up to {@code count} elements of the first list that has any, or null. */
  default @Nullable Keyed<List<V>> lmpop(Side side, int count, String... keys) {
    return new Immediate<>(this).lmpop(side, count, keys).join();
  }

  /** Like {@link #lmpop}, but waits for an element. */
  default @Nullable Keyed<List<V>> blmpop(Duration wait, Side side, int count, String... keys) {
    return new Immediate<>(this).blmpop(wait, side, count, keys).join();
  }
}

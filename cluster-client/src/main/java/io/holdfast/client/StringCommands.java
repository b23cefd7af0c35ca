// Generated from AsyncStringCommands.java by BlockingFormsTest. Do not edit.
package io.holdfast.client;

import static io.holdfast.client.Replies.value;

import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Commands on plain values and counters.
 *
 * @param <V> the type of the values
 */
public interface StringCommands<V> extends Runner<V> {
  /** Returns a key's value, or null. */
  default @Nullable V get(String key) {
    return new Immediate<>(this).get(key).join();
  }

  /** Sets a key's value, with no expiry. */
  default void set(String key, V value) {
    new Immediate<>(this).set(key, value).join();
  }

  /** Sets a key's value and its time to live. */
  default void set(String key, V value, Duration ttl) {
    new Immediate<>(this).set(key, value, ttl).join();
  }

  /** Sets a key if the conditions hold, and returns whether it did. */
  default boolean set(String key, V value, Expiry expiry, Condition... conditions) {
    return new Immediate<>(this).set(key, value, expiry, conditions).join();
  }

  /** Sets a key only if it does not exist, and returns whether it did so. */
  default boolean setnx(String key, V value) {
    return new Immediate<>(this).setnx(key, value).join();
  }

  /** Sets a key and its time to live only if it does not exist, and returns whether it did so. */
  default boolean setnx(String key, V value, Duration ttl) {
    return new Immediate<>(this).setnx(key, value, ttl).join();
  }

  /** Sets a key only if it exists, keeping its time to live, and returns whether it did so. */
  default boolean replace(String key, V value) {
    return new Immediate<>(this).replace(key, value).join();
  }

  /** Sets a key's value, and returns the old one or null. */
  default @Nullable V getset(String key, V value) {
    return new Immediate<>(this).getset(key, value).join();
  }

  /** Sets a key if the conditions hold, and returns the value that it had, or null. */
  default @Nullable V getset(String key, V value, Expiry expiry, Condition... conditions) {
    return new Immediate<>(this).getset(key, value, expiry, conditions).join();
  }

  /** Deletes a key, and returns its value or null. */
  default @Nullable V getdel(String key) {
    return new Immediate<>(this).getdel(key).join();
  }

  /** Sets a key's time to live, and returns its value or null. */
  default @Nullable V getex(String key, Duration ttl) {
    return new Immediate<>(this).getex(key, ttl).join();
  }

  /** Changes a key's expiry, and returns its value or null. */
  default @Nullable V getex(String key, Expiry expiry) {
    return new Immediate<>(this).getex(key, expiry).join();
  }

  /**
   * Returns the keys' values in order, with null for each that is missing. It is split by shard.
   */
  default List<@Nullable V> mget(String... keys) {
    return new Immediate<>(this).mget(keys).join();
  }

  /** Sets several keys. It is split by shard, and is then atomic only within each part. */
  default void mset(Map<String, V> entries) {
    new Immediate<>(this).mset(entries).join();
  }

  /** Sets keys of one slot with one expiry, if the conditions hold, and returns whether it did. */
  default boolean msetex(Map<String, V> entries, Expiry expiry, Condition... conditions) {
    return new Immediate<>(this).msetex(entries, expiry, conditions).join();
  }

  /** Sets several keys if none of them exists, and returns whether it did. */
  default boolean msetnx(Map<String, V> entries) {
    return new Immediate<>(this).msetnx(entries).join();
  }

  /** Adds one to a counter, and returns the result. */
  default long incr(String key) {
    return new Immediate<>(this).incr(key).join();
  }

  /** Takes one from a counter, and returns the result. */
  default long decr(String key) {
    return new Immediate<>(this).decr(key).join();
  }

  /** Adds an amount, which may be negative, to a counter, and returns the result. */
  default long incrBy(String key, long amount) {
    return new Immediate<>(this).incrBy(key, amount).join();
  }

  /** Adds a floating-point amount to a counter, and returns the result. */
  default double incrByFloat(String key, double amount) {
    return new Immediate<>(this).incrByFloat(key, amount).join();
  }

  /** Appends to a key's value, and returns its new length in bytes. */
  default long append(String key, V suffix) {
    return new Immediate<>(this).append(key, suffix).join();
  }

  /** Returns the length of a key's value in bytes. */
  default long strlen(String key) {
    return new Immediate<>(this).strlen(key).join();
  }

  /** Returns the bytes from {@code first} to {@code last}; negative offsets count from the end. */
  default byte[] getrange(String key, long first, long last) {
    return new Immediate<>(this).getrange(key, first, last).join();
  }

  /** Overwrites bytes from an offset on, and returns the value's new length. */
  default long setrange(String key, long offset, byte[] bytes) {
    return new Immediate<>(this).setrange(key, offset, bytes).join();
  }

  /** Sets a key only if it has the expected value, byte for byte, and returns whether it did. */
  default boolean setIfEqual(String key, V expected, V value, Expiry expiry) {
    return new Immediate<>(this).setIfEqual(key, expected, value, expiry).join();
  }

  /** Deletes a key only if it has the expected value, byte for byte, and returns whether it did. */
  default boolean delIfEqual(String key, V expected) {
    return new Immediate<>(this).delIfEqual(key, expected).join();
  }

  /** Takes an amount from a counter, and returns the result. */
  default long decrBy(String key, long amount) {
    return new Immediate<>(this).decrBy(key, amount).join();
  }

  /** Returns the longest common subsequence of two values. */
  default byte[] lcs(String key, String otherKey) {
    return new Immediate<>(this).lcs(key, otherKey).join();
  }

  /** Returns the length in bytes of the longest common subsequence of two values. */
  default long lcsLength(String key, String otherKey) {
    return new Immediate<>(this).lcsLength(key, otherKey).join();
  }

  /**
   * Returns the runs of at least {@code minLength} bytes that make up that subsequence, last first.
   */
  default List<CommonRun> lcsRuns(String key, String otherKey, long minLength) {
    return new Immediate<>(this).lcsRuns(key, otherKey, minLength).join();
  }
}

// Generated from AsyncKeyCommands.java by BlockingFormsTest. Do not edit.
package io.holdfast.client;

import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Commands on keys of any type. Those that take several keys are split by shard, and are then
 * atomic only within each part.
 *
 * @param <V> the type of the values
 */
public interface KeyCommands<V> extends Runner<V> {
  /** Deletes keys, and returns how many existed. */
  default long del(String... keys) {
    return new Immediate<>(this).del(keys).join();
  }

  /** Deletes keys, freeing their memory later, and returns how many existed. */
  default long unlink(String... keys) {
    return new Immediate<>(this).unlink(keys).join();
  }

  /** Returns whether a key exists. */
  default boolean exists(String key) {
    return new Immediate<>(this).exists(key).join();
  }

  /** Returns how many of the keys exist. */
  default long exists(List<String> keys) {
    return new Immediate<>(this).exists(keys).join();
  }

  /** Marks keys as recently used, and returns how many exist. */
  default long touch(String... keys) {
    return new Immediate<>(this).touch(keys).join();
  }

  /** Sets a key's time to live, and returns whether the key exists. */
  default boolean expire(String key, Duration ttl) {
    return new Immediate<>(this).expire(key, ttl).join();
  }

  /**
   * Sets a key's time to live if the conditions hold, and returns whether it did. A key that never
   * expires counts as having the greatest.
   */
  default boolean expire(String key, Duration ttl, Condition... conditions) {
    return new Immediate<>(this).expire(key, ttl, conditions).join();
  }

  /** Sets when a key expires, and returns whether the key exists. */
  default boolean expireAt(String key, Instant when) {
    return new Immediate<>(this).expireAt(key, when).join();
  }

  /** Sets when a key expires if the conditions hold, and returns whether it did. */
  default boolean expireAt(String key, Instant when, Condition... conditions) {
    return new Immediate<>(this).expireAt(key, when, conditions).join();
  }

  /** Removes a key's expiry, and returns whether it had one. */
  default boolean persist(String key) {
    return new Immediate<>(this).persist(key).join();
  }

  /**
   * Returns a key's time to live, or null if it does not exist or never expires; {@link #pttl}
   * tells which.
   */
  default @Nullable Duration ttl(String key) {
    return new Immediate<>(this).ttl(key).join();
  }

  /** Returns a key's type, such as {@code string}, or {@code none}. */
  default String type(String key) {
    return new Immediate<>(this).type(key).join();
  }

  /** Renames a key, replacing any that has the new name. */
  default void rename(String key, String newKey) {
    new Immediate<>(this).rename(key, newKey).join();
  }

  /** Renames a key unless the new name is taken, and returns whether it did. */
  default boolean renamenx(String key, String newKey) {
    return new Immediate<>(this).renamenx(key, newKey).join();
  }

  /** Copies a key unless the destination exists, and returns whether it did. */
  default boolean copy(String source, String destination) {
    return new Immediate<>(this).copy(source, destination).join();
  }

  /** Copies a key, over the destination if {@code replace} is set, and returns whether it did. */
  default boolean copy(String source, String destination, boolean replace) {
    return new Immediate<>(this).copy(source, destination, replace).join();
  }

  /** Copies a key into another database, and returns whether it did. */
  default boolean copy(String source, String destination, int database, boolean replace) {
    return new Immediate<>(this).copy(source, destination, database, replace).join();
  }

  /** Returns whether a key exists, and how long it has to live. */
  default Ttl pttl(String key) {
    return new Immediate<>(this).pttl(key).join();
  }

  /** Returns when a key expires, or null if it does not exist or never expires. */
  default @Nullable Instant expireTime(String key) {
    return new Immediate<>(this).expireTime(key).join();
  }

  /** Moves a key to another database unless it exists there, and returns whether it did. */
  default boolean move(String key, int database) {
    return new Immediate<>(this).move(key, database).join();
  }

  /** Returns how many bytes a key takes, or null if it does not exist. */
  default @Nullable Long memoryUsage(String key) {
    return new Immediate<>(this).memoryUsage(key).join();
  }

  /** Returns a key's value in the form that {@link #restore} takes, or null. */
  default byte @Nullable [] dump(String key) {
    return new Immediate<>(this).dump(key).join();
  }

  /** Creates a key from a dump, over an existing one only if {@code replace} is set. */
  default void restore(String key, byte[] dump, Expiry expiry, boolean replace) {
    new Immediate<>(this).restore(key, dump, expiry, replace).join();
  }

  /**
   * Returns the elements of a list, set or sorted set in order, or what {@link Sort#get} names,
   * with null for each that is missing.
   */
  default List<@Nullable V> sort(String key, Sort sort) {
    return new Immediate<>(this).sort(key, sort).join();
  }

  /** Stores what {@link #sort} returns as a list, and returns its length. */
  default long sortStore(String destination, String key, Sort sort) {
    return new Immediate<>(this).sortStore(destination, key, sort).join();
  }
}

// Generated from AsyncHashCommands.java by BlockingFormsTest. Do not edit.
package io.holdfast.client;

import static io.holdfast.client.Replies.fields;
import static io.holdfast.client.Replies.value;

import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Commands on hashes.
 *
 * @param <V> the type of the values
 */
public interface HashCommands<V> extends Runner<V> {
  /** Returns a field's value, or null. */
  default @Nullable V hget(String key, String field) {
    return new Immediate<>(this).hget(key, field).join();
  }

  /** Returns the fields' values in order, with null for each that is missing. */
  default List<@Nullable V> hmget(String key, String... fields) {
    return new Immediate<>(this).hmget(key, fields).join();
  }

  /** Returns every field with its value. */
  default Map<String, V> hgetAll(String key) {
    return new Immediate<>(this).hgetAll(key).join();
  }

  /** Sets a field, and returns whether it is new. */
  default boolean hset(String key, String field, V value) {
    return new Immediate<>(this).hset(key, field, value).join();
  }

  /** Sets several fields, and returns how many are new. */
  default long hset(String key, Map<String, V> fields) {
    return new Immediate<>(this).hset(key, fields).join();
  }

  /** Sets a field only if it does not exist, and returns whether it did so. */
  default boolean hsetnx(String key, String field, V value) {
    return new Immediate<>(this).hsetnx(key, field, value).join();
  }

  /** Deletes fields, and returns how many existed. */
  default long hdel(String key, String... fields) {
    return new Immediate<>(this).hdel(key, fields).join();
  }

  /** Returns whether a field exists. */
  default boolean hexists(String key, String field) {
    return new Immediate<>(this).hexists(key, field).join();
  }

  /** Returns the number of fields. */
  default long hlen(String key) {
    return new Immediate<>(this).hlen(key).join();
  }

  /** Returns the names of the fields. */
  default List<String> hkeys(String key) {
    return new Immediate<>(this).hkeys(key).join();
  }

  /** Returns the values of the fields. */
  default List<V> hvals(String key) {
    return new Immediate<>(this).hvals(key).join();
  }

  /** Adds an amount to a field, and returns the result. */
  default long hincrBy(String key, String field, long amount) {
    return new Immediate<>(this).hincrBy(key, field, amount).join();
  }

  /** Adds a floating-point amount to a field, and returns the result. */
  default double hincrByFloat(String key, String field, double amount) {
    return new Immediate<>(this).hincrByFloat(key, field, amount).join();
  }

  /** Returns the length of a field's value in bytes. */
  default long hstrlen(String key, String field) {
    return new Immediate<>(this).hstrlen(key, field).join();
  }

  /** Returns up to {@code count} distinct random fields; a negative count allows repeats. */
  default List<String> hrandfield(String key, int count) {
    return new Immediate<>(this).hrandfield(key, count).join();
  }

  /** Like {@link #hrandfield}, with each field's value. */
  default List<Map.Entry<String, V>> hrandfieldWithValues(String key, int count) {
    return new Immediate<>(this).hrandfieldWithValues(key, count).join();
  }

  /** Deletes fields, and returns their values in order, with null for each that was missing. */
  default List<@Nullable V> hgetdel(String key, String... fields) {
    return new Immediate<>(this).hgetdel(key, fields).join();
  }
}

// Generated from AsyncHashExpiryCommands.java by BlockingFormsTest. Do not edit.
package io.holdfast.client;

import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Commands on the times to live of a hash's fields. Results are in the order of the fields.
 *
 * @param <V> the type of the values
 */
public interface HashExpiryCommands<V> extends Runner<V> {
  /** Sets the time to live of fields. */
  default List<FieldChange> hexpire(String key, Duration ttl, String... fields) {
    return new Immediate<>(this).hexpire(key, ttl, fields).join();
  }

  /** Sets the time to live of each field whose present one meets a condition. */
  default List<FieldChange> hexpire(
      String key, Duration ttl, Condition condition, String... fields) {
    return new Immediate<>(this).hexpire(key, ttl, condition, fields).join();
  }

  /** Sets when fields expire. */
  default List<FieldChange> hexpireAt(String key, Instant when, String... fields) {
    return new Immediate<>(this).hexpireAt(key, when, fields).join();
  }

  /** Sets when each field expires whose present expiry meets a condition. */
  default List<FieldChange> hexpireAt(
      String key, Instant when, Condition condition, String... fields) {
    return new Immediate<>(this).hexpireAt(key, when, condition, fields).join();
  }

  /** Removes the expiry of fields. */
  default List<FieldChange> hpersist(String key, String... fields) {
    return new Immediate<>(this).hpersist(key, fields).join();
  }

  /** Returns whether each field exists, and how long it has to live. */
  default List<Ttl> httl(String key, String... fields) {
    return new Immediate<>(this).httl(key, fields).join();
  }

  /** Returns when each field expires, or null if it does not exist or never expires. */
  default List<@Nullable Instant> hexpireTime(String key, String... fields) {
    return new Immediate<>(this).hexpireTime(key, fields).join();
  }

  /** Changes the expiry of fields, and returns their values, with null for each that is missing. */
  default List<@Nullable V> hgetex(String key, Expiry expiry, String... fields) {
    return new Immediate<>(this).hgetex(key, expiry, fields).join();
  }

  /**
   * Sets fields and their expiry if the conditions hold for every one of them, and returns whether
   * it did.
   */
  default boolean hsetex(
      String key, Map<String, V> fields, Expiry expiry, Condition... conditions) {
    return new Immediate<>(this).hsetex(key, fields, expiry, conditions).join();
  }
}

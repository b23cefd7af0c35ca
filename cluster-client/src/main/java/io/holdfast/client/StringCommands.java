package io.holdfast.client;

import static io.holdfast.client.Command.read;
import static io.holdfast.client.Command.write;
import static io.holdfast.client.Replies.value;

import io.holdfast.protocol.resp.Resp;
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
    return run(read("GET").key(key), value(codec()));
  }

  /** Sets a key's value, with no expiry. */
  default void set(String key, V value) {
    run(write("SET").key(key).arg(codec().encode(value)), Replies::ignore);
  }

  /** Sets a key's value and its time to live. */
  default void set(String key, V value, Duration ttl) {
    run(write("SET").key(key).arg(codec().encode(value)).arg("PX").millis(ttl), Replies::ignore);
  }

  /** Sets a key only if it does not exist, and returns whether it did so. */
  default boolean setnx(String key, V value) {
    return run(write("SET").key(key).arg(codec().encode(value)).arg("NX"), Replies::present);
  }

  /** Sets a key and its time to live only if it does not exist, and returns whether it did so. */
  default boolean setnx(String key, V value, Duration ttl) {
    return run(
        write("SET").key(key).arg(codec().encode(value)).arg("NX").arg("PX").millis(ttl),
        Replies::present);
  }

  /** Sets a key only if it exists, keeping its time to live, and returns whether it did so. */
  default boolean replace(String key, V value) {
    return run(
        write("SET").key(key).arg(codec().encode(value)).arg("XX").arg("KEEPTTL"),
        Replies::present);
  }

  /** Sets a key's value, and returns the old one or null. */
  default @Nullable V getset(String key, V value) {
    return run(write("GETSET").key(key).arg(codec().encode(value)), value(codec()));
  }

  /** Deletes a key, and returns its value or null. */
  default @Nullable V getdel(String key) {
    return run(write("GETDEL").key(key), value(codec()));
  }

  /** Sets a key's time to live, and returns its value or null. */
  default @Nullable V getex(String key, Duration ttl) {
    return run(write("GETEX").key(key).arg("PX").millis(ttl), value(codec()));
  }

  /**
   * Returns the keys' values in order, with null for each that is missing. It is split by shard.
   */
  default List<@Nullable V> mget(String... keys) {
    return this.<List<@Nullable V>>run(
        read("MGET").keys(List.of(keys)).splitEvery(1), Replies.optionalValues(codec()));
  }

  /** Sets several keys. It is split by shard, and is then atomic only within each part. */
  default void mset(Map<String, V> entries) {
    run(write("MSET").entries(codec(), entries, true).splitEvery(2), Replies::ignore);
  }

  /** Sets several keys if none of them exists, and returns whether it did. */
  default boolean msetnx(Map<String, V> entries) {
    return run(write("MSETNX").entries(codec(), entries, true), Replies::flag);
  }

  /** Adds one to a counter, and returns the result. */
  default long incr(String key) {
    return run(write("INCR").key(key), Resp::asLong);
  }

  /** Takes one from a counter, and returns the result. */
  default long decr(String key) {
    return run(write("DECR").key(key), Resp::asLong);
  }

  /** Adds an amount, which may be negative, to a counter, and returns the result. */
  default long incrBy(String key, long amount) {
    return run(write("INCRBY").key(key).arg(amount), Resp::asLong);
  }

  /** Adds a floating-point amount to a counter, and returns the result. */
  default double incrByFloat(String key, double amount) {
    return run(write("INCRBYFLOAT").key(key).arg(amount), Resp::asDouble);
  }

  /** Appends to a key's value, and returns its new length in bytes. */
  default long append(String key, V suffix) {
    return run(write("APPEND").key(key).arg(codec().encode(suffix)), Resp::asLong);
  }

  /** Returns the length of a key's value in bytes. */
  default long strlen(String key) {
    return run(read("STRLEN").key(key), Resp::asLong);
  }

  /** Returns the bytes from {@code first} to {@code last}; negative offsets count from the end. */
  default byte[] getrange(String key, long first, long last) {
    return run(read("GETRANGE").key(key).arg(first).arg(last), Resp::asBytes);
  }

  /** Overwrites bytes from an offset on, and returns the value's new length. */
  default long setrange(String key, long offset, byte[] bytes) {
    return run(write("SETRANGE").key(key).arg(offset).arg(bytes), Resp::asLong);
  }
}

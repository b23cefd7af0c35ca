package io.holdfast.client;

import static io.holdfast.client.Command.read;
import static io.holdfast.client.Command.write;

import io.holdfast.protocol.resp.Resp;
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
    return run(write("DEL").keys(List.of(keys)).splitEvery(1), Resp::asLong);
  }

  /** Deletes keys, freeing their memory later, and returns how many existed. */
  default long unlink(String... keys) {
    return run(write("UNLINK").keys(List.of(keys)).splitEvery(1), Resp::asLong);
  }

  /** Returns whether a key exists. */
  default boolean exists(String key) {
    return run(read("EXISTS").key(key), Replies::flag);
  }

  /** Returns how many of the keys exist. */
  default long exists(List<String> keys) {
    return run(read("EXISTS").keys(keys).splitEvery(1), Resp::asLong);
  }

  /** Marks keys as recently used, and returns how many exist. */
  default long touch(String... keys) {
    return run(read("TOUCH").keys(List.of(keys)).splitEvery(1), Resp::asLong);
  }

  /** Sets a key's time to live, and returns whether the key exists. */
  default boolean expire(String key, Duration ttl) {
    return run(write("PEXPIRE").key(key).millis(ttl), Replies::flag);
  }

  /** Sets when a key expires, and returns whether the key exists. */
  default boolean expireAt(String key, Instant when) {
    return run(write("PEXPIREAT").key(key).arg(when.toEpochMilli()), Replies::flag);
  }

  /** Removes a key's expiry, and returns whether it had one. */
  default boolean persist(String key) {
    return run(write("PERSIST").key(key), Replies::flag);
  }

  /** Returns a key's time to live, or null if it does not exist or never expires. */
  default @Nullable Duration ttl(String key) {
    return run(read("PTTL").key(key), Replies::ttl);
  }

  /** Returns a key's type, such as {@code string}, or {@code none}. */
  default String type(String key) {
    return run(read("TYPE").key(key), Resp::asText);
  }

  /** Renames a key, replacing any that has the new name. */
  default void rename(String key, String newKey) {
    run(write("RENAME").key(key).key(newKey), Replies::ignore);
  }

  /** Renames a key unless the new name is taken, and returns whether it did. */
  default boolean renamenx(String key, String newKey) {
    return run(write("RENAMENX").key(key).key(newKey), Replies::flag);
  }

  /** Copies a key unless the destination exists, and returns whether it did. */
  default boolean copy(String source, String destination) {
    return run(write("COPY").key(source).key(destination), Replies::flag);
  }
}

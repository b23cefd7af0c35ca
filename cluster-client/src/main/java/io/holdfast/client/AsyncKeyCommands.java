package io.holdfast.client;

import static io.holdfast.client.Command.read;
import static io.holdfast.client.Command.write;
import static io.holdfast.client.Replies.value;

import io.holdfast.protocol.resp.Resp;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * Commands on keys of any type. Those that take several keys are split by shard, and are then
 * atomic only within each part.
 *
 * @param <V> the type of the values
 */
public interface AsyncKeyCommands<V> extends AsyncRunner<V> {
  /** Deletes keys, and returns how many existed. */
  default CompletableFuture<Long> del(String... keys) {
    return run(write("DEL").keys(List.of(keys)).splitEvery(1), Resp::asLong);
  }

  /** Deletes keys, freeing their memory later, and returns how many existed. */
  default CompletableFuture<Long> unlink(String... keys) {
    return run(write("UNLINK").keys(List.of(keys)).splitEvery(1), Resp::asLong);
  }

  /** Returns whether a key exists. */
  default CompletableFuture<Boolean> exists(String key) {
    return run(read("EXISTS").key(key), Replies::flag);
  }

  /** Returns how many of the keys exist. */
  default CompletableFuture<Long> exists(List<String> keys) {
    return run(read("EXISTS").keys(keys).splitEvery(1), Resp::asLong);
  }

  /** Marks keys as recently used, and returns how many exist. */
  default CompletableFuture<Long> touch(String... keys) {
    return run(read("TOUCH").keys(List.of(keys)).splitEvery(1), Resp::asLong);
  }

  /** Sets a key's time to live, and returns whether the key exists. */
  default CompletableFuture<Boolean> expire(String key, Duration ttl) {
    return run(write("PEXPIRE").key(key).millis(ttl), Replies::flag);
  }

  /**
   * Sets a key's time to live if the conditions hold, and returns whether it did. A key that never
   * expires counts as having the greatest.
   */
  default CompletableFuture<Boolean> expire(String key, Duration ttl, Condition... conditions) {
    return run(write("PEXPIRE").key(key).millis(ttl).when(conditions), Replies::flag);
  }

  /** Sets when a key expires, and returns whether the key exists. */
  default CompletableFuture<Boolean> expireAt(String key, Instant when) {
    return run(write("PEXPIREAT").key(key).arg(when.toEpochMilli()), Replies::flag);
  }

  /** Sets when a key expires if the conditions hold, and returns whether it did. */
  default CompletableFuture<Boolean> expireAt(String key, Instant when, Condition... conditions) {
    return run(
        write("PEXPIREAT").key(key).arg(when.toEpochMilli()).when(conditions), Replies::flag);
  }

  /** Removes a key's expiry, and returns whether it had one. */
  default CompletableFuture<Boolean> persist(String key) {
    return run(write("PERSIST").key(key), Replies::flag);
  }

  /**
   * Returns a key's time to live, or null if it does not exist or never expires; {@link #pttl}
   * tells which.
   */
  default CompletableFuture<@Nullable Duration> ttl(String key) {
    return run(read("PTTL").key(key), reply -> Ttl.of(reply).remaining());
  }

  /** Returns a key's type, such as {@code string}, or {@code none}. */
  default CompletableFuture<String> type(String key) {
    return run(read("TYPE").key(key), Resp::asText);
  }

  /** Renames a key, replacing any that has the new name. */
  default CompletableFuture<@Nullable Void> rename(String key, String newKey) {
    return run(write("RENAME").key(key).key(newKey), Replies::ignore);
  }

  /** Renames a key unless the new name is taken, and returns whether it did. */
  default CompletableFuture<Boolean> renamenx(String key, String newKey) {
    return run(write("RENAMENX").key(key).key(newKey), Replies::flag);
  }

  /** Copies a key unless the destination exists, and returns whether it did. */
  default CompletableFuture<Boolean> copy(String source, String destination) {
    return run(write("COPY").key(source).key(destination), Replies::flag);
  }

  /** Copies a key, over the destination if {@code replace} is set, and returns whether it did. */
  default CompletableFuture<Boolean> copy(String source, String destination, boolean replace) {
    return run(write("COPY").key(source).key(destination).argIf(replace, "REPLACE"), Replies::flag);
  }

  /** Copies a key into another database, and returns whether it did. */
  default CompletableFuture<Boolean> copy(
      String source, String destination, int database, boolean replace) {
    return run(
        write("COPY")
            .key(source)
            .key(destination)
            .arg("DB")
            .arg(database)
            .argIf(replace, "REPLACE"),
        Replies::flag);
  }

  /** Returns whether a key exists, and how long it has to live. */
  default CompletableFuture<Ttl> pttl(String key) {
    return run(read("PTTL").key(key), Ttl::of);
  }

  /** Returns when a key expires, or null if it does not exist or never expires. */
  default CompletableFuture<@Nullable Instant> expireTime(String key) {
    return run(read("PEXPIRETIME").key(key), Replies::optionalInstant);
  }

  /** Moves a key to another database unless it exists there, and returns whether it did. */
  default CompletableFuture<Boolean> move(String key, int database) {
    return run(write("MOVE").key(key).arg(database), Replies::flag);
  }

  /** Returns how many bytes a key takes, or null if it does not exist. */
  default CompletableFuture<@Nullable Long> memoryUsage(String key) {
    return run(read("MEMORY").arg("USAGE").key(key), Replies::optionalLong);
  }

  /** Returns a key's value in the form that {@link #restore} takes, or null. */
  default CompletableFuture<byte @Nullable []> dump(String key) {
    return run(read("DUMP").key(key), value(Codec.BYTES));
  }

  /** Creates a key from a dump, over an existing one only if {@code replace} is set. */
  default CompletableFuture<@Nullable Void> restore(
      String key, byte[] dump, Expiry expiry, boolean replace) {
    return run(
        write("RESTORE")
            .key(key)
            .with(command -> expiry.addAround(dump, command))
            .argIf(replace, "REPLACE"),
        Replies::ignore);
  }

  /**
   * Returns the elements of a list, set or sorted set in order, or what {@link Sort#get} names,
   * with null for each that is missing.
   */
  default CompletableFuture<List<@Nullable V>> sort(String key, Sort sort) {
    return this.<List<@Nullable V>>run(
        read("SORT_RO").key(key).with(sort::addTo), Replies.optionalValues(codec()));
  }

  /** Stores what {@link #sort} returns as a list, and returns its length. */
  default CompletableFuture<Long> sortStore(String destination, String key, Sort sort) {
    return run(
        write("SORT").key(key).with(sort::addTo).arg("STORE").key(destination), Resp::asLong);
  }
}

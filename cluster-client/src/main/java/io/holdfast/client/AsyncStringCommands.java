package io.holdfast.client;

import static io.holdfast.client.Command.read;
import static io.holdfast.client.Command.write;
import static io.holdfast.client.Replies.value;

import io.holdfast.protocol.resp.Resp;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * Commands on plain values and counters.
 *
 * @param <V> the type of the values
 */
public interface AsyncStringCommands<V> extends AsyncRunner<V> {
  /** Returns a key's value, or null. */
  default CompletableFuture<@Nullable V> get(String key) {
    return run(read("GET").key(key), value(codec()));
  }

  /** Sets a key's value, with no expiry. */
  default CompletableFuture<@Nullable Void> set(String key, V value) {
    return run(write("SET").key(key).arg(codec().encode(value)), Replies::ignore);
  }

  /** Sets a key's value and its time to live. */
  default CompletableFuture<@Nullable Void> set(String key, V value, Duration ttl) {
    return run(
        write("SET").key(key).arg(codec().encode(value)).arg("PX").millis(ttl), Replies::ignore);
  }

  /** Sets a key if the conditions hold, and returns whether it did. */
  default CompletableFuture<Boolean> set(
      String key, V value, Expiry expiry, Condition... conditions) {
    return run(
        write("SET").key(key).arg(codec().encode(value)).when(conditions).with(expiry::addToWrite),
        Replies::present);
  }

  /** Sets a key only if it does not exist, and returns whether it did so. */
  default CompletableFuture<Boolean> setnx(String key, V value) {
    return run(write("SET").key(key).arg(codec().encode(value)).arg("NX"), Replies::present);
  }

  /** Sets a key and its time to live only if it does not exist, and returns whether it did so. */
  default CompletableFuture<Boolean> setnx(String key, V value, Duration ttl) {
    return run(
        write("SET").key(key).arg(codec().encode(value)).arg("NX").arg("PX").millis(ttl),
        Replies::present);
  }

  /** Sets a key only if it exists, keeping its time to live, and returns whether it did so. */
  default CompletableFuture<Boolean> replace(String key, V value) {
    return run(
        write("SET").key(key).arg(codec().encode(value)).arg("XX").arg("KEEPTTL"),
        Replies::present);
  }

  /** Sets a key's value, and returns the old one or null. */
  default CompletableFuture<@Nullable V> getset(String key, V value) {
    return run(write("GETSET").key(key).arg(codec().encode(value)), value(codec()));
  }

  /** Sets a key if the conditions hold, and returns the value that it had, or null. */
  default CompletableFuture<@Nullable V> getset(
      String key, V value, Expiry expiry, Condition... conditions) {
    return run(
        write("SET")
            .key(key)
            .arg(codec().encode(value))
            .when(conditions)
            .arg("GET")
            .with(expiry::addToWrite),
        value(codec()));
  }

  /** Deletes a key, and returns its value or null. */
  default CompletableFuture<@Nullable V> getdel(String key) {
    return run(write("GETDEL").key(key), value(codec()));
  }

  /** Sets a key's time to live, and returns its value or null. */
  default CompletableFuture<@Nullable V> getex(String key, Duration ttl) {
    return run(write("GETEX").key(key).arg("PX").millis(ttl), value(codec()));
  }

  /** Changes a key's expiry, and returns its value or null. */
  default CompletableFuture<@Nullable V> getex(String key, Expiry expiry) {
    return run(write("GETEX").key(key).with(expiry::addToRead), value(codec()));
  }

  /**
   * Returns the keys' values in order, with null for each that is missing. It is split by shard.
   */
  default CompletableFuture<List<@Nullable V>> mget(String... keys) {
    return this.<List<@Nullable V>>run(
        read("MGET").keys(List.of(keys)).splitEvery(1), Replies.optionalValues(codec()));
  }

  /** Sets several keys. It is split by shard, and is then atomic only within each part. */
  default CompletableFuture<@Nullable Void> mset(Map<String, V> entries) {
    return run(write("MSET").entries(codec(), entries, true).splitEvery(2), Replies::ignore);
  }

  /** Sets keys of one slot with one expiry, if the conditions hold, and returns whether it did. */
  default CompletableFuture<Boolean> msetex(
      Map<String, V> entries, Expiry expiry, Condition... conditions) {
    return run(
        write("MSETEX")
            .arg(entries.size())
            .entries(codec(), entries, true)
            .when(conditions)
            .with(expiry::addToWrite),
        Replies::flag);
  }

  /** Sets several keys if none of them exists, and returns whether it did. */
  default CompletableFuture<Boolean> msetnx(Map<String, V> entries) {
    return run(write("MSETNX").entries(codec(), entries, true), Replies::flag);
  }

  /** Adds one to a counter, and returns the result. */
  default CompletableFuture<Long> incr(String key) {
    return run(write("INCR").key(key), Resp::asLong);
  }

  /** Takes one from a counter, and returns the result. */
  default CompletableFuture<Long> decr(String key) {
    return run(write("DECR").key(key), Resp::asLong);
  }

  /** Adds an amount, which may be negative, to a counter, and returns the result. */
  default CompletableFuture<Long> incrBy(String key, long amount) {
    return run(write("INCRBY").key(key).arg(amount), Resp::asLong);
  }

  /** Adds a floating-point amount to a counter, and returns the result. */
  default CompletableFuture<Double> incrByFloat(String key, double amount) {
    return run(write("INCRBYFLOAT").key(key).arg(amount), Resp::asDouble);
  }

  /** Appends to a key's value, and returns its new length in bytes. */
  default CompletableFuture<Long> append(String key, V suffix) {
    return run(write("APPEND").key(key).arg(codec().encode(suffix)), Resp::asLong);
  }

  /** Returns the length of a key's value in bytes. */
  default CompletableFuture<Long> strlen(String key) {
    return run(read("STRLEN").key(key), Resp::asLong);
  }

  /** Returns the bytes from {@code first} to {@code last}; negative offsets count from the end. */
  default CompletableFuture<byte[]> getrange(String key, long first, long last) {
    return run(read("GETRANGE").key(key).arg(first).arg(last), Resp::asBytes);
  }

  /** Overwrites bytes from an offset on, and returns the value's new length. */
  default CompletableFuture<Long> setrange(String key, long offset, byte[] bytes) {
    return run(write("SETRANGE").key(key).arg(offset).arg(bytes), Resp::asLong);
  }

  /** Sets a key only if it has the expected value, byte for byte, and returns whether it did. */
  default CompletableFuture<Boolean> setIfEqual(String key, V expected, V value, Expiry expiry) {
    return run(
        write("SET")
            .key(key)
            .arg(codec().encode(value))
            .arg("IFEQ")
            .arg(codec().encode(expected))
            .with(expiry::addToWrite),
        Replies::present);
  }

  /** Deletes a key only if it has the expected value, byte for byte, and returns whether it did. */
  default CompletableFuture<Boolean> delIfEqual(String key, V expected) {
    return run(write("DELIFEQ").key(key).arg(codec().encode(expected)), Replies::flag);
  }

  /** Takes an amount from a counter, and returns the result. */
  default CompletableFuture<Long> decrBy(String key, long amount) {
    return run(write("DECRBY").key(key).arg(amount), Resp::asLong);
  }

  /** Returns the longest common subsequence of two values. */
  default CompletableFuture<byte[]> lcs(String key, String otherKey) {
    return run(read("LCS").key(key).key(otherKey), Resp::asBytes);
  }

  /** Returns the length in bytes of the longest common subsequence of two values. */
  default CompletableFuture<Long> lcsLength(String key, String otherKey) {
    return run(read("LCS").key(key).key(otherKey).arg("LEN"), Resp::asLong);
  }

  /**
   * Returns the runs of at least {@code minLength} bytes that make up that subsequence, last first.
   */
  default CompletableFuture<List<CommonRun>> lcsRuns(String key, String otherKey, long minLength) {
    return run(
        read("LCS").key(key).key(otherKey).arg("IDX").arg("MINMATCHLEN").arg(minLength),
        CommonRun::allOf);
  }
}

package io.holdfast.client;

import static io.holdfast.client.Command.read;
import static io.holdfast.client.Command.write;
import static io.holdfast.client.Replies.fields;
import static io.holdfast.client.Replies.listOf;
import static io.holdfast.client.Replies.value;
import static io.holdfast.client.Replies.valueList;

import io.holdfast.protocol.resp.Resp;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * Commands on hashes.
 *
 * @param <V> the type of the values
 */
public interface AsyncHashCommands<V> extends AsyncRunner<V> {
  /** Returns a field's value, or null. */
  default CompletableFuture<@Nullable V> hget(String key, String field) {
    return run(read("HGET").key(key).arg(field), value(codec()));
  }

  /** Returns the fields' values in order, with null for each that is missing. */
  default CompletableFuture<List<@Nullable V>> hmget(String key, String... fields) {
    return this.<List<@Nullable V>>run(
        read("HMGET").key(key).args(List.of(fields)), Replies.optionalValues(codec()));
  }

  /** Returns every field with its value. */
  default CompletableFuture<Map<String, V>> hgetAll(String key) {
    return run(read("HGETALL").key(key), fields(codec()));
  }

  /** Sets a field, and returns whether it is new. */
  default CompletableFuture<Boolean> hset(String key, String field, V value) {
    return run(write("HSET").key(key).arg(field).arg(codec().encode(value)), Replies::flag);
  }

  /** Sets several fields, and returns how many are new. */
  default CompletableFuture<Long> hset(String key, Map<String, V> fields) {
    return run(write("HSET").key(key).entries(codec(), fields, false), Resp::asLong);
  }

  /** Sets a field only if it does not exist, and returns whether it did so. */
  default CompletableFuture<Boolean> hsetnx(String key, String field, V value) {
    return run(write("HSETNX").key(key).arg(field).arg(codec().encode(value)), Replies::flag);
  }

  /** Deletes fields, and returns how many existed. */
  default CompletableFuture<Long> hdel(String key, String... fields) {
    return run(write("HDEL").key(key).args(List.of(fields)), Resp::asLong);
  }

  /** Returns whether a field exists. */
  default CompletableFuture<Boolean> hexists(String key, String field) {
    return run(read("HEXISTS").key(key).arg(field), Replies::flag);
  }

  /** Returns the number of fields. */
  default CompletableFuture<Long> hlen(String key) {
    return run(read("HLEN").key(key), Resp::asLong);
  }

  /** Returns the names of the fields. */
  default CompletableFuture<List<String>> hkeys(String key) {
    return run(read("HKEYS").key(key), listOf(Replies::name));
  }

  /** Returns the values of the fields. */
  default CompletableFuture<List<V>> hvals(String key) {
    return run(read("HVALS").key(key), valueList(codec()));
  }

  /** Adds an amount to a field, and returns the result. */
  default CompletableFuture<Long> hincrBy(String key, String field, long amount) {
    return run(write("HINCRBY").key(key).arg(field).arg(amount), Resp::asLong);
  }

  /** Adds a floating-point amount to a field, and returns the result. */
  default CompletableFuture<Double> hincrByFloat(String key, String field, double amount) {
    return run(write("HINCRBYFLOAT").key(key).arg(field).arg(amount), Resp::asDouble);
  }

  /** Returns the length of a field's value in bytes. */
  default CompletableFuture<Long> hstrlen(String key, String field) {
    return run(read("HSTRLEN").key(key).arg(field), Resp::asLong);
  }

  /** Returns up to {@code count} distinct random fields; a negative count allows repeats. */
  default CompletableFuture<List<String>> hrandfield(String key, int count) {
    return run(read("HRANDFIELD").key(key).arg(count), listOf(Replies::name));
  }

  /** Like {@link #hrandfield}, with each field's value. */
  default CompletableFuture<List<Map.Entry<String, V>>> hrandfieldWithValues(
      String key, int count) {
    return run(
        read("HRANDFIELD").key(key).arg(count).arg("WITHVALUES"),
        listOf(pair -> Replies.fieldAt(codec(), pair.asList(), 0)));
  }

  /** Deletes fields, and returns their values in order, with null for each that was missing. */
  default CompletableFuture<List<@Nullable V>> hgetdel(String key, String... fields) {
    return this.<List<@Nullable V>>run(
        write("HGETDEL").key(key).fields(fields), Replies.optionalValues(codec()));
  }
}

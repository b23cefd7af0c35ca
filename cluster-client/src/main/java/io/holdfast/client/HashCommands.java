package io.holdfast.client;

import static io.holdfast.client.Command.read;
import static io.holdfast.client.Command.write;
import static io.holdfast.client.Replies.fields;
import static io.holdfast.client.Replies.value;
import static io.holdfast.client.Replies.valueList;

import io.holdfast.protocol.resp.Resp;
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
    return run(read("HGET").key(key).arg(field), value(codec()));
  }

  /** Returns the fields' values in order, with null for each that is missing. */
  default List<@Nullable V> hmget(String key, String... fields) {
    return this.<List<@Nullable V>>run(
        read("HMGET").key(key).args(List.of(fields)), Replies.optionalValues(codec()));
  }

  /** Returns every field with its value. */
  default Map<String, V> hgetAll(String key) {
    return run(read("HGETALL").key(key), fields(codec()));
  }

  /** Sets a field, and returns whether it is new. */
  default boolean hset(String key, String field, V value) {
    return run(write("HSET").key(key).arg(field).arg(codec().encode(value)), Replies::flag);
  }

  /** Sets several fields, and returns how many are new. */
  default long hset(String key, Map<String, V> fields) {
    return run(write("HSET").key(key).entries(codec(), fields, false), Resp::asLong);
  }

  /** Sets a field only if it does not exist, and returns whether it did so. */
  default boolean hsetnx(String key, String field, V value) {
    return run(write("HSETNX").key(key).arg(field).arg(codec().encode(value)), Replies::flag);
  }

  /** Deletes fields, and returns how many existed. */
  default long hdel(String key, String... fields) {
    return run(write("HDEL").key(key).args(List.of(fields)), Resp::asLong);
  }

  /** Returns whether a field exists. */
  default boolean hexists(String key, String field) {
    return run(read("HEXISTS").key(key).arg(field), Replies::flag);
  }

  /** Returns the number of fields. */
  default long hlen(String key) {
    return run(read("HLEN").key(key), Resp::asLong);
  }

  /** Returns the names of the fields. */
  default List<String> hkeys(String key) {
    return run(read("HKEYS").key(key), valueList(Codec.STRING));
  }

  /** Returns the values of the fields. */
  default List<V> hvals(String key) {
    return run(read("HVALS").key(key), valueList(codec()));
  }

  /** Adds an amount to a field, and returns the result. */
  default long hincrBy(String key, String field, long amount) {
    return run(write("HINCRBY").key(key).arg(field).arg(amount), Resp::asLong);
  }

  /** Adds a floating-point amount to a field, and returns the result. */
  default double hincrByFloat(String key, String field, double amount) {
    return run(write("HINCRBYFLOAT").key(key).arg(field).arg(amount), Resp::asDouble);
  }
}

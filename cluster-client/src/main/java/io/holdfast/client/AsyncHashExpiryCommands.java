package io.holdfast.client;

import static io.holdfast.client.Command.read;
import static io.holdfast.client.Command.write;
import static io.holdfast.client.Replies.listOf;

import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * Commands on the times to live of a hash's fields. Results are in the order of the fields.
 *
 * @param <V> the type of the values
 */
public interface AsyncHashExpiryCommands<V> extends AsyncRunner<V> {

  /** Sets the time to live of fields. */
  default CompletableFuture<List<FieldChange>> hexpire(String key, Duration ttl, String... fields) {
    return run(write("HPEXPIRE").key(key).millis(ttl).fields(fields), listOf(FieldChange::of));
  }

  /** Sets the time to live of each field whose present one meets a condition. */
  default CompletableFuture<List<FieldChange>> hexpire(
      String key, Duration ttl, Condition condition, String... fields) {
    return run(
        write("HPEXPIRE").key(key).millis(ttl).when(condition).fields(fields),
        listOf(FieldChange::of));
  }

  /** Sets when fields expire. */
  default CompletableFuture<List<FieldChange>> hexpireAt(
      String key, Instant when, String... fields) {
    return run(
        write("HPEXPIREAT").key(key).arg(when.toEpochMilli()).fields(fields),
        listOf(FieldChange::of));
  }

  /** Sets when each field expires whose present expiry meets a condition. */
  default CompletableFuture<List<FieldChange>> hexpireAt(
      String key, Instant when, Condition condition, String... fields) {
    return run(
        write("HPEXPIREAT").key(key).arg(when.toEpochMilli()).when(condition).fields(fields),
        listOf(FieldChange::of));
  }

  /** Removes the expiry of fields. */
  default CompletableFuture<List<FieldChange>> hpersist(String key, String... fields) {
    return run(write("HPERSIST").key(key).fields(fields), listOf(FieldChange::of));
  }

  /** Returns whether each field exists, and how long it has to live. */
  default CompletableFuture<List<Ttl>> httl(String key, String... fields) {
    return run(read("HPTTL").key(key).fields(fields), listOf(Ttl::of));
  }

  /** Returns when each field expires, or null if it does not exist or never expires. */
  default CompletableFuture<List<@Nullable Instant>> hexpireTime(String key, String... fields) {
    return this.<List<@Nullable Instant>>run(
        read("HPEXPIRETIME").key(key).fields(fields),
        Replies.<@Nullable Instant>listOf(Replies::optionalInstant));
  }

  /** Changes the expiry of fields, and returns their values, with null for each that is missing. */
  default CompletableFuture<List<@Nullable V>> hgetex(String key, Expiry expiry, String... fields) {
    return this.<List<@Nullable V>>run(
        write("HGETEX").key(key).with(expiry::addToRead).fields(fields),
        Replies.optionalValues(codec()));
  }

  /**
   * Sets fields and their expiry if the conditions hold for every one of them, and returns whether
   * it did.
   */
  default CompletableFuture<Boolean> hsetex(
      String key, Map<String, V> fields, Expiry expiry, Condition... conditions) {
    return run(
        write("HSETEX")
            .key(key)
            .each(List.of(conditions), (command, condition) -> command.arg("F" + condition.word))
            .with(expiry::addToWrite)
            .arg("FIELDS")
            .arg(fields.size())
            .entries(codec(), fields, false),
        Replies::flag);
  }
}

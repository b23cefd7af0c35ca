package io.holdfast.client;

import static io.holdfast.client.Command.read;
import static io.holdfast.client.Command.write;
import static io.holdfast.client.Replies.listOf;
import static io.holdfast.client.Replies.value;
import static io.holdfast.client.Replies.valueList;
import static io.holdfast.client.Replies.valueSet;

import io.holdfast.protocol.resp.Resp;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * Commands on sets.
 *
 * @param <V> the type of the values
 */
public interface AsyncSetCommands<V> extends AsyncRunner<V> {
  /** Adds members, and returns how many are new. */
  @SuppressWarnings("unchecked") // The array is only read.
  default CompletableFuture<Long> sadd(String key, V... members) {
    return run(write("SADD").key(key).values(codec(), List.of(members)), Resp::asLong);
  }

  /** Removes members, and returns how many there were. */
  @SuppressWarnings("unchecked") // The array is only read.
  default CompletableFuture<Long> srem(String key, V... members) {
    return run(write("SREM").key(key).values(codec(), List.of(members)), Resp::asLong);
  }

  /** Returns whether a value is a member. */
  default CompletableFuture<Boolean> sismember(String key, V member) {
    return run(read("SISMEMBER").key(key).arg(codec().encode(member)), Replies::flag);
  }

  /** Returns every member. */
  default CompletableFuture<Set<V>> smembers(String key) {
    return run(read("SMEMBERS").key(key), valueSet(codec()));
  }

  /** Returns the number of members. */
  default CompletableFuture<Long> scard(String key) {
    return run(read("SCARD").key(key), Resp::asLong);
  }

  /** Removes and returns a random member, or null. */
  default CompletableFuture<@Nullable V> spop(String key) {
    return run(write("SPOP").key(key), value(codec()));
  }

  /** Removes and returns up to {@code count} random members. */
  default CompletableFuture<Set<V>> spop(String key, int count) {
    return run(write("SPOP").key(key).arg(count), valueSet(codec()));
  }

  /** Returns up to {@code count} distinct random members. */
  default CompletableFuture<List<V>> srandmember(String key, int count) {
    return run(read("SRANDMEMBER").key(key).arg(count), valueList(codec()));
  }

  /** Moves a member from one set to another, and returns whether it was there. */
  default CompletableFuture<Boolean> smove(String source, String destination, V member) {
    return run(
        write("SMOVE").key(source).key(destination).arg(codec().encode(member)), Replies::flag);
  }

  /** Returns the members that are in all the sets. */
  default CompletableFuture<Set<V>> sinter(String... keys) {
    return run(read("SINTER").keys(List.of(keys)), valueSet(codec()));
  }

  /** Returns the members that are in any of the sets. */
  default CompletableFuture<Set<V>> sunion(String... keys) {
    return run(read("SUNION").keys(List.of(keys)), valueSet(codec()));
  }

  /** Returns the members of the first set that are in none of the others. */
  default CompletableFuture<Set<V>> sdiff(String... keys) {
    return run(read("SDIFF").keys(List.of(keys)), valueSet(codec()));
  }

  /** Stores the intersection of sets, and returns its size. */
  default CompletableFuture<Long> sinterstore(String destination, String... keys) {
    return run(write("SINTERSTORE").key(destination).keys(List.of(keys)), Resp::asLong);
  }

  /** Stores the union of sets, and returns its size. */
  default CompletableFuture<Long> sunionstore(String destination, String... keys) {
    return run(write("SUNIONSTORE").key(destination).keys(List.of(keys)), Resp::asLong);
  }

  /** Stores the first set less the others, and returns its size. */
  default CompletableFuture<Long> sdiffstore(String destination, String... keys) {
    return run(write("SDIFFSTORE").key(destination).keys(List.of(keys)), Resp::asLong);
  }

  /** Returns whether each value is a member. */
  @SuppressWarnings("unchecked") // The array is only read.
  default CompletableFuture<List<Boolean>> smismember(String key, V... members) {
    return run(
        read("SMISMEMBER").key(key).values(codec(), List.of(members)), listOf(Replies::flag));
  }

  /**
   * Returns how many members are in all the sets, counting up to {@code limit} unless that is 0.
   */
  default CompletableFuture<Long> sintercard(long limit, String... keys) {
    return run(read("SINTERCARD").countedKeys(List.of(keys)).arg("LIMIT").arg(limit), Resp::asLong);
  }
}

package io.holdfast.client;

import static io.holdfast.client.Command.read;
import static io.holdfast.client.Command.write;
import static io.holdfast.client.Replies.keyed;
import static io.holdfast.client.Replies.listOf;
import static io.holdfast.client.Replies.value;
import static io.holdfast.client.Replies.valueList;

import io.holdfast.protocol.resp.Resp;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * Commands on lists. Negative indexes count from the tail. A blocking command gets its wait on top
 * of the client's timeout.
 *
 * @param <V> the type of the values
 */
public interface AsyncListCommands<V> extends AsyncRunner<V> {
  /** Adds elements at the head, and returns the new length. */
  @SuppressWarnings("unchecked") // The array is only read.
  default CompletableFuture<Long> lpush(String key, V... elements) {
    return run(write("LPUSH").key(key).values(codec(), List.of(elements)), Resp::asLong);
  }

  /** Adds elements at the tail, and returns the new length. */
  @SuppressWarnings("unchecked") // The array is only read.
  default CompletableFuture<Long> rpush(String key, V... elements) {
    return run(write("RPUSH").key(key).values(codec(), List.of(elements)), Resp::asLong);
  }

  /** Removes and returns the head, or null. */
  default CompletableFuture<@Nullable V> lpop(String key) {
    return run(write("LPOP").key(key), value(codec()));
  }

  /** Removes and returns up to {@code count} elements from the head. */
  default CompletableFuture<List<V>> lpop(String key, int count) {
    return run(write("LPOP").key(key).arg(count), valueList(codec()));
  }

  /** Removes and returns the tail, or null. */
  default CompletableFuture<@Nullable V> rpop(String key) {
    return run(write("RPOP").key(key), value(codec()));
  }

  /** Removes and returns up to {@code count} elements from the tail. */
  default CompletableFuture<List<V>> rpop(String key, int count) {
    return run(write("RPOP").key(key).arg(count), valueList(codec()));
  }

  /** Removes and returns the head of the first list that has one, or null if none does in time. */
  default CompletableFuture<@Nullable Keyed<V>> blpop(Duration wait, String... keys) {
    return run(write("BLPOP").keys(List.of(keys)).waitSeconds(wait), keyed(codec()));
  }

  /** Removes and returns the tail of the first list that has one, or null if none does in time. */
  default CompletableFuture<@Nullable Keyed<V>> brpop(Duration wait, String... keys) {
    return run(write("BRPOP").keys(List.of(keys)).waitSeconds(wait), keyed(codec()));
  }

  /** Moves an element from one list to another, and returns it or null. */
  default CompletableFuture<@Nullable V> lmove(
      String source, String destination, Side from, Side to) {
    return run(
        write("LMOVE").key(source).key(destination).arg(from.name()).arg(to.name()),
        value(codec()));
  }

  /** Moves an element from one list to another, and returns it, or null if none comes in time. */
  default CompletableFuture<@Nullable V> blmove(
      String source, String destination, Side from, Side to, Duration wait) {
    return run(
        write("BLMOVE")
            .key(source)
            .key(destination)
            .arg(from.name())
            .arg(to.name())
            .waitSeconds(wait),
        value(codec()));
  }

  /** Returns the length. */
  default CompletableFuture<Long> llen(String key) {
    return run(read("LLEN").key(key), Resp::asLong);
  }

  /** Returns the element at an index, or null. */
  default CompletableFuture<@Nullable V> lindex(String key, long index) {
    return run(read("LINDEX").key(key).arg(index), value(codec()));
  }

  /** Returns the index of an element's first occurrence, or null. */
  default CompletableFuture<@Nullable Long> lpos(String key, V element) {
    return run(read("LPOS").key(key).arg(codec().encode(element)), Replies::optionalLong);
  }

  /**
   * Returns the indexes of up to {@code count} occurrences, from the one numbered {@code rank} on,
   * among {@code maxLength} elements. A negative rank counts from the tail, and a count or length
   * of 0 means all.
   */
  default CompletableFuture<List<Long>> lpos(
      String key, V element, long rank, int count, long maxLength) {
    return run(
        read("LPOS")
            .key(key)
            .arg(codec().encode(element))
            .arg("RANK")
            .arg(rank)
            .arg("COUNT")
            .arg(count)
            .arg("MAXLEN")
            .arg(maxLength),
        listOf(Resp::asLong));
  }

  /** Returns the elements from {@code first} to {@code last}, both included. */
  default CompletableFuture<List<V>> lrange(String key, long first, long last) {
    return run(read("LRANGE").key(key).arg(first).arg(last), valueList(codec()));
  }

  /** Replaces the element at an index. */
  default CompletableFuture<@Nullable Void> lset(String key, long index, V element) {
    return run(write("LSET").key(key).arg(index).arg(codec().encode(element)), Replies::ignore);
  }

  /**
   * Inserts an element on one side of {@code pivot}, and returns the new length, or -1 without a
   * pivot.
   */
  default CompletableFuture<Long> linsert(String key, Side side, V pivot, V element) {
    return run(
        write("LINSERT")
            .key(key)
            .arg(side == Side.LEFT ? "BEFORE" : "AFTER")
            .values(codec(), List.of(pivot, element)),
        Resp::asLong);
  }

  /**
   * Removes {@code count} occurrences (from the tail if negative, all if 0), and returns how many
   * went.
   */
  default CompletableFuture<Long> lrem(String key, long count, V element) {
    return run(write("LREM").key(key).arg(count).arg(codec().encode(element)), Resp::asLong);
  }

  /** Keeps only the elements from {@code first} to {@code last}, both included. */
  default CompletableFuture<@Nullable Void> ltrim(String key, long first, long last) {
    return run(write("LTRIM").key(key).arg(first).arg(last), Replies::ignore);
  }

  /** Adds elements at the head of a list that exists, and returns the new length, or 0. */
  @SuppressWarnings("unchecked") // The array is only read.
  default CompletableFuture<Long> lpushx(String key, V... elements) {
    return run(write("LPUSHX").key(key).values(codec(), List.of(elements)), Resp::asLong);
  }

  /** Adds elements at the tail of a list that exists, and returns the new length, or 0. */
  @SuppressWarnings("unchecked") // The array is only read.
  default CompletableFuture<Long> rpushx(String key, V... elements) {
    return run(write("RPUSHX").key(key).values(codec(), List.of(elements)), Resp::asLong);
  }

  /** Removes and returns up to {@code count} elements of the first list that has any, or null. */
  default CompletableFuture<@Nullable Keyed<List<V>>> lmpop(Side side, int count, String... keys) {
    return run(
        write("LMPOP").countedKeys(List.of(keys)).arg(side.name()).arg("COUNT").arg(count),
        Replies.keyedAs(valueList(codec())));
  }

  /** Like {@link #lmpop}, but waits for an element. */
  default CompletableFuture<@Nullable Keyed<List<V>>> blmpop(
      Duration wait, Side side, int count, String... keys) {
    return run(
        write("BLMPOP")
            .waitSeconds(wait)
            .countedKeys(List.of(keys))
            .arg(side.name())
            .arg("COUNT")
            .arg(count),
        Replies.keyedAs(valueList(codec())));
  }
}

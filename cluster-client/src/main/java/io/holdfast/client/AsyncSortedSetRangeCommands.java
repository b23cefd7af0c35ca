package io.holdfast.client;

import static io.holdfast.client.Command.read;
import static io.holdfast.client.Command.write;
import static io.holdfast.client.Replies.scored;
import static io.holdfast.client.Replies.valueList;

import io.holdfast.protocol.resp.Resp;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/**
 * Commands on ranges of sorted sets, and on several sets together. Plain ranges include both ends,
 * and negative ranks count from the top.
 *
 * @param <V> the type of the values
 */
public interface AsyncSortedSetRangeCommands<V> extends AsyncRunner<V> {
  /** Returns the number of members with a score in a range. */
  default CompletableFuture<Long> zcount(String key, double min, double max) {
    return run(read("ZCOUNT").key(key).arg(min).arg(max), Resp::asLong);
  }

  /** Returns the number of members in a range of scores or names. */
  default CompletableFuture<Long> zcount(String key, Range range) {
    return run(range.counting(key), Resp::asLong);
  }

  /** Returns the members in a range of ranks, lowest score first. */
  default CompletableFuture<List<Scored<V>>> zrange(String key, long first, long last) {
    return run(read("ZRANGE").key(key).arg(first).arg(last).arg("WITHSCORES"), scored(codec()));
  }

  /** Returns the members in a range of ranks or scores, with their scores. */
  default CompletableFuture<List<Scored<V>>> zrange(String key, Range range) {
    return run(read("ZRANGE").key(key).with(range::addTo).arg("WITHSCORES"), scored(codec()));
  }

  /** Returns the members in a range of ranks, highest score first. */
  default CompletableFuture<List<Scored<V>>> zrevrange(String key, long first, long last) {
    return run(read("ZREVRANGE").key(key).arg(first).arg(last).arg("WITHSCORES"), scored(codec()));
  }

  /** Returns up to {@code limit} members with a score in a range, lowest first. */
  default CompletableFuture<List<Scored<V>>> zrangeByScore(
      String key, double min, double max, int limit) {
    return run(
        read("ZRANGEBYSCORE")
            .key(key)
            .arg(min)
            .arg(max)
            .arg("WITHSCORES")
            .arg("LIMIT")
            .arg(0)
            .arg(limit),
        scored(codec()));
  }

  /** Removes the members in a range of ranks, and returns how many there were. */
  default CompletableFuture<Long> zremrangeByRank(String key, long first, long last) {
    return run(write("ZREMRANGEBYRANK").key(key).arg(first).arg(last), Resp::asLong);
  }

  /** Removes the members with a score in a range, and returns how many there were. */
  default CompletableFuture<Long> zremrangeByScore(String key, double min, double max) {
    return run(write("ZREMRANGEBYSCORE").key(key).arg(min).arg(max), Resp::asLong);
  }

  /** Stores the union of sorted sets, adding up scores, and returns its size. */
  default CompletableFuture<Long> zunionstore(String destination, String... keys) {
    return run(write("ZUNIONSTORE").key(destination).countedKeys(List.of(keys)), Resp::asLong);
  }

  /** Stores the union of sorted sets, and returns its size. */
  default CompletableFuture<Long> zunionstore(String destination, Combination sets) {
    return run(write("ZUNIONSTORE").key(destination).with(sets::addTo), Resp::asLong);
  }

  /** Stores the intersection of sorted sets, adding up scores, and returns its size. */
  default CompletableFuture<Long> zinterstore(String destination, String... keys) {
    return run(write("ZINTERSTORE").key(destination).countedKeys(List.of(keys)), Resp::asLong);
  }

  /** Stores the intersection of sorted sets, and returns its size. */
  default CompletableFuture<Long> zinterstore(String destination, Combination sets) {
    return run(write("ZINTERSTORE").key(destination).with(sets::addTo), Resp::asLong);
  }

  /** Returns the members in a range of any kind. */
  default CompletableFuture<List<V>> zrangeMembers(String key, Range range) {
    return run(read("ZRANGE").key(key).with(range::addTo), valueList(codec()));
  }

  /** Stores the members in a range, and returns how many there are. */
  default CompletableFuture<Long> zrangestore(String destination, String key, Range range) {
    return run(write("ZRANGESTORE").key(destination).key(key).with(range::addTo), Resp::asLong);
  }

  /** Removes the members in a range, and returns how many there were. */
  default CompletableFuture<Long> zremrange(String key, Range range) {
    return run(range.removing(key), Resp::asLong);
  }

  /** Returns the members that are in any of the sets, lowest score first. */
  default CompletableFuture<List<Scored<V>>> zunion(Combination sets) {
    return run(read("ZUNION").with(sets::addTo).arg("WITHSCORES"), scored(codec()));
  }

  /** Returns the members that are in all the sets, lowest score first. */
  default CompletableFuture<List<Scored<V>>> zinter(Combination sets) {
    return run(read("ZINTER").with(sets::addTo).arg("WITHSCORES"), scored(codec()));
  }

  /** Returns the members of the first set that are in none of the others. */
  default CompletableFuture<List<Scored<V>>> zdiff(String... keys) {
    return run(read("ZDIFF").countedKeys(List.of(keys)).arg("WITHSCORES"), scored(codec()));
  }

  /** Stores the first set less the others, and returns its size. */
  default CompletableFuture<Long> zdiffstore(String destination, String... keys) {
    return run(write("ZDIFFSTORE").key(destination).countedKeys(List.of(keys)), Resp::asLong);
  }

  /**
   * Returns how many members are in all the sets, counting up to {@code limit} unless that is 0.
   */
  default CompletableFuture<Long> zintercard(long limit, String... keys) {
    return run(read("ZINTERCARD").countedKeys(List.of(keys)).arg("LIMIT").arg(limit), Resp::asLong);
  }
}

package io.holdfast.client;

import static io.holdfast.client.Command.read;
import static io.holdfast.client.Command.write;
import static io.holdfast.client.Replies.keyedScored;
import static io.holdfast.client.Replies.scored;

import io.holdfast.protocol.resp.Resp;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Commands on sorted sets. Ranges include both ends, and negative ranks count from the top.
 *
 * @param <V> the type of the values
 */
public interface SortedSetCommands<V> extends Runner<V> {
  /** Adds a member or changes its score, and returns whether it is new. */
  default boolean zadd(String key, double score, V member) {
    return run(write("ZADD").key(key).arg(score).arg(codec().encode(member)), Replies::flag);
  }

  /** Adds members or changes their scores, and returns how many are new. */
  default long zadd(String key, List<Scored<V>> members) {
    return run(
        write("ZADD")
            .key(key)
            .each(members, (command, m) -> command.arg(m.score()).arg(codec().encode(m.member()))),
        Resp::asLong);
  }

  /** Adds an amount to a member's score, and returns the result. */
  default double zincrBy(String key, double amount, V member) {
    return run(write("ZINCRBY").key(key).arg(amount).arg(codec().encode(member)), Resp::asDouble);
  }

  /** Removes members, and returns how many there were. */
  @SuppressWarnings("unchecked") // The array is only read.
  default long zrem(String key, V... members) {
    return run(write("ZREM").key(key).values(codec(), List.of(members)), Resp::asLong);
  }

  /** Returns a member's score, or null. */
  default @Nullable Double zscore(String key, V member) {
    return run(read("ZSCORE").key(key).arg(codec().encode(member)), Replies::optionalDouble);
  }

  /** Returns a member's rank from the lowest score, or null. */
  default @Nullable Long zrank(String key, V member) {
    return run(read("ZRANK").key(key).arg(codec().encode(member)), Replies::optionalLong);
  }

  /** Returns a member's rank from the highest score, or null. */
  default @Nullable Long zrevrank(String key, V member) {
    return run(read("ZREVRANK").key(key).arg(codec().encode(member)), Replies::optionalLong);
  }

  /** Returns the number of members. */
  default long zcard(String key) {
    return run(read("ZCARD").key(key), Resp::asLong);
  }

  /** Returns the number of members with a score in a range. */
  default long zcount(String key, double min, double max) {
    return run(read("ZCOUNT").key(key).arg(min).arg(max), Resp::asLong);
  }

  /** Returns the members in a range of ranks, lowest score first. */
  default List<Scored<V>> zrange(String key, long first, long last) {
    return run(read("ZRANGE").key(key).arg(first).arg(last).arg("WITHSCORES"), scored(codec()));
  }

  /** Returns the members in a range of ranks, highest score first. */
  default List<Scored<V>> zrevrange(String key, long first, long last) {
    return run(read("ZREVRANGE").key(key).arg(first).arg(last).arg("WITHSCORES"), scored(codec()));
  }

  /** Returns up to {@code limit} members with a score in a range, lowest first. */
  default List<Scored<V>> zrangeByScore(String key, double min, double max, int limit) {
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
  default long zremrangeByRank(String key, long first, long last) {
    return run(write("ZREMRANGEBYRANK").key(key).arg(first).arg(last), Resp::asLong);
  }

  /** Removes the members with a score in a range, and returns how many there were. */
  default long zremrangeByScore(String key, double min, double max) {
    return run(write("ZREMRANGEBYSCORE").key(key).arg(min).arg(max), Resp::asLong);
  }

  /** Removes and returns up to {@code count} members with the lowest scores. */
  default List<Scored<V>> zpopmin(String key, int count) {
    return run(write("ZPOPMIN").key(key).arg(count), scored(codec()));
  }

  /** Removes and returns up to {@code count} members with the highest scores. */
  default List<Scored<V>> zpopmax(String key, int count) {
    return run(write("ZPOPMAX").key(key).arg(count), scored(codec()));
  }

  /**
   * Removes and returns the lowest member of the first set that has one, or null if none does in
   * time.
   */
  default @Nullable Keyed<Scored<V>> bzpopmin(Duration wait, String... keys) {
    return run(write("BZPOPMIN").keys(List.of(keys)).waitSeconds(wait), keyedScored(codec()));
  }

  /**
   * Removes and returns the highest member of the first set that has one, or null if none does in
   * time.
   */
  default @Nullable Keyed<Scored<V>> bzpopmax(Duration wait, String... keys) {
    return run(write("BZPOPMAX").keys(List.of(keys)).waitSeconds(wait), keyedScored(codec()));
  }

  /** Stores the union of sorted sets, adding up scores, and returns its size. */
  default long zunionstore(String destination, String... keys) {
    return run(
        write("ZUNIONSTORE").key(destination).arg(keys.length).keys(List.of(keys)), Resp::asLong);
  }

  /** Stores the intersection of sorted sets, adding up scores, and returns its size. */
  default long zinterstore(String destination, String... keys) {
    return run(
        write("ZINTERSTORE").key(destination).arg(keys.length).keys(List.of(keys)), Resp::asLong);
  }
}

package io.holdfast.client;

import static io.holdfast.client.Command.read;
import static io.holdfast.client.Command.write;
import static io.holdfast.client.Replies.keyedScored;
import static io.holdfast.client.Replies.scored;

import io.holdfast.protocol.resp.Resp;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * Commands on the members of sorted sets.
 *
 * @param <V> the type of the values
 */
public interface AsyncSortedSetCommands<V> extends AsyncRunner<V> {
  /** Adds a member or changes its score, and returns whether it is new. */
  default CompletableFuture<Boolean> zadd(String key, double score, V member) {
    return run(write("ZADD").key(key).arg(score).arg(codec().encode(member)), Replies::flag);
  }

  /** Adds members or changes their scores, and returns how many are new. */
  default CompletableFuture<Long> zadd(String key, List<Scored<V>> members) {
    return run(write("ZADD").key(key).scored(codec(), members), Resp::asLong);
  }

  /** Adds an amount to a member's score, and returns the result. */
  default CompletableFuture<Double> zincrBy(String key, double amount, V member) {
    return run(write("ZINCRBY").key(key).arg(amount).arg(codec().encode(member)), Resp::asDouble);
  }

  /** Removes members, and returns how many there were. */
  @SuppressWarnings("unchecked") // The array is only read.
  default CompletableFuture<Long> zrem(String key, V... members) {
    return run(write("ZREM").key(key).values(codec(), List.of(members)), Resp::asLong);
  }

  /** Returns a member's score, or null. */
  default CompletableFuture<@Nullable Double> zscore(String key, V member) {
    return run(read("ZSCORE").key(key).arg(codec().encode(member)), Replies::optionalDouble);
  }

  /** Returns a member's rank from the lowest score, or null. */
  default CompletableFuture<@Nullable Long> zrank(String key, V member) {
    return run(read("ZRANK").key(key).arg(codec().encode(member)), Replies::optionalLong);
  }

  /** Returns a member's rank from the highest score, or null. */
  default CompletableFuture<@Nullable Long> zrevrank(String key, V member) {
    return run(read("ZREVRANK").key(key).arg(codec().encode(member)), Replies::optionalLong);
  }

  /** Returns the number of members. */
  default CompletableFuture<Long> zcard(String key) {
    return run(read("ZCARD").key(key), Resp::asLong);
  }

  /** Removes and returns up to {@code count} members with the lowest scores. */
  default CompletableFuture<List<Scored<V>>> zpopmin(String key, int count) {
    return run(write("ZPOPMIN").key(key).arg(count), scored(codec()));
  }

  /** Removes and returns up to {@code count} members with the highest scores. */
  default CompletableFuture<List<Scored<V>>> zpopmax(String key, int count) {
    return run(write("ZPOPMAX").key(key).arg(count), scored(codec()));
  }

  /**
   * Removes and returns the lowest member of the first set that has one, or null if none does in
   * time.
   */
  default CompletableFuture<@Nullable Keyed<Scored<V>>> bzpopmin(Duration wait, String... keys) {
    return run(write("BZPOPMIN").keys(List.of(keys)).waitSeconds(wait), keyedScored(codec()));
  }

  /**
   * Removes and returns the highest member of the first set that has one, or null if none does in
   * time.
   */
  default CompletableFuture<@Nullable Keyed<Scored<V>>> bzpopmax(Duration wait, String... keys) {
    return run(write("BZPOPMAX").keys(List.of(keys)).waitSeconds(wait), keyedScored(codec()));
  }

  /**
   * Adds a member or changes its score if the conditions hold, and returns whether anything
   * changed.
   */
  default CompletableFuture<Boolean> zaddIf(
      String key, double score, V member, Condition... conditions) {
    return run(
        write("ZADD").key(key).when(conditions).arg("CH").arg(score).arg(codec().encode(member)),
        Replies::flag);
  }

  /**
   * Adds or rescores each member for which the conditions hold, and returns how many were added or
   * changed.
   */
  default CompletableFuture<Long> zaddIf(
      String key, List<Scored<V>> members, Condition... conditions) {
    return run(
        write("ZADD").key(key).when(conditions).arg("CH").scored(codec(), members), Resp::asLong);
  }

  /**
   * Adds an amount to a member's score if the conditions hold, and returns the result, or else
   * null.
   */
  default CompletableFuture<@Nullable Double> zincrByIf(
      String key, double amount, V member, Condition... conditions) {
    return run(
        write("ZADD").key(key).when(conditions).arg("INCR").arg(amount).arg(codec().encode(member)),
        Replies::optionalDouble);
  }

  /** Returns the members' scores in order, with null for each that is missing. */
  @SuppressWarnings("unchecked") // The array is only read.
  default CompletableFuture<List<@Nullable Double>> zmscore(String key, V... members) {
    return this.<List<@Nullable Double>>run(
        read("ZMSCORE").key(key).values(codec(), List.of(members)),
        Replies.<@Nullable Double>listOf(Replies::optionalDouble));
  }

  /** Returns a member's rank from the lowest score, paired with its score, or null. */
  default CompletableFuture<@Nullable Scored<Long>> zrankWithScore(String key, V member) {
    return run(
        read("ZRANK").key(key).arg(codec().encode(member)).arg("WITHSCORE"), Replies::scoredRank);
  }

  /** Returns a member's rank from the highest score, paired with its score, or null. */
  default CompletableFuture<@Nullable Scored<Long>> zrevrankWithScore(String key, V member) {
    return run(
        read("ZREVRANK").key(key).arg(codec().encode(member)).arg("WITHSCORE"),
        Replies::scoredRank);
  }

  /** Returns up to {@code count} distinct random members; a negative count allows repeats. */
  default CompletableFuture<List<Scored<V>>> zrandmember(String key, int count) {
    return run(read("ZRANDMEMBER").key(key).arg(count).arg("WITHSCORES"), scored(codec()));
  }

  /** Removes and returns up to {@code count} members of the first set that has any, or null. */
  default CompletableFuture<@Nullable Keyed<List<Scored<V>>>> zmpop(
      Extreme end, int count, String... keys) {
    return run(
        write("ZMPOP").countedKeys(List.of(keys)).arg(end.name()).arg("COUNT").arg(count),
        Replies.keyedAs(scored(codec())));
  }

  /** Like {@link #zmpop}, but waits for a member. */
  default CompletableFuture<@Nullable Keyed<List<Scored<V>>>> bzmpop(
      Duration wait, Extreme end, int count, String... keys) {
    return run(
        write("BZMPOP")
            .waitSeconds(wait)
            .countedKeys(List.of(keys))
            .arg(end.name())
            .arg("COUNT")
            .arg(count),
        Replies.keyedAs(scored(codec())));
  }
}

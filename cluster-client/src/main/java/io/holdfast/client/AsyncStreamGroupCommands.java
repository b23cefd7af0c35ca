package io.holdfast.client;

import static io.holdfast.client.Command.read;
import static io.holdfast.client.Command.write;
import static io.holdfast.client.Replies.listOf;
import static io.holdfast.client.StreamReplies.entries;

import io.holdfast.protocol.resp.Resp;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * Commands on the consumer groups of streams.
 *
 * @param <V> the type of the values
 */
public interface AsyncStreamGroupCommands<V> extends AsyncRunner<V> {
  /**
   * Creates a consumer group, and the stream if need be, to read after an id; {@code $} is the end.
   */
  default CompletableFuture<@Nullable Void> xgroupCreate(String key, String group, String afterId) {
    return run(
        write("XGROUP").arg("CREATE").key(key).arg(group).arg(afterId).arg("MKSTREAM"),
        Replies::ignore);
  }

  /** Deletes a consumer group, and returns whether it existed. */
  default CompletableFuture<Boolean> xgroupDestroy(String key, String group) {
    return run(write("XGROUP").arg("DESTROY").key(key).arg(group), Replies::flag);
  }

  /**
   * Takes up to {@code limit} new entries for a consumer, waiting for the first; none if it does
   * not come.
   */
  default CompletableFuture<List<StreamEntry<V>>> xreadGroup(
      String key, String group, String consumer, int limit, Duration wait) {
    return run(
        write("XREADGROUP")
            .args(List.of("GROUP", group, consumer, "COUNT"))
            .arg(limit)
            .arg("BLOCK")
            .waitMillis(wait)
            .arg("STREAMS")
            .key(key)
            .arg(">"),
        StreamReplies.entriesOfOnlyStream(codec()));
  }

  /**
   * Takes up to {@code limit} entries of each stream for a consumer, by key. The id {@code >} asks
   * for new entries, and any other for the consumer's own pending ones after it. With {@code noAck}
   * they need no acknowledgement.
   */
  default CompletableFuture<Map<String, List<StreamEntry<V>>>> xreadGroup(
      Map<String, String> afterIds, String group, String consumer, int limit, boolean noAck) {
    return run(
        write("XREADGROUP")
            .args(List.of("GROUP", group, consumer, "COUNT"))
            .arg(limit)
            .argIf(noAck, "NOACK")
            .streams(afterIds),
        StreamReplies.entriesByStream(codec()));
  }

  /** Like {@link #xreadGroup(Map, String, String, int, boolean)}, but waits for the first entry. */
  default CompletableFuture<Map<String, List<StreamEntry<V>>>> xreadGroup(
      Map<String, String> afterIds,
      String group,
      String consumer,
      int limit,
      boolean noAck,
      Duration wait) {
    return run(
        write("XREADGROUP")
            .args(List.of("GROUP", group, consumer, "COUNT"))
            .arg(limit)
            .argIf(noAck, "NOACK")
            .arg("BLOCK")
            .waitMillis(wait)
            .streams(afterIds),
        StreamReplies.entriesByStream(codec()));
  }

  /** Takes over up to {@code limit} entries that have gone unacknowledged for {@code idle}. */
  default CompletableFuture<List<StreamEntry<V>>> xautoclaim(
      String key, String group, String consumer, Duration idle, int limit) {
    return run(
        write("XAUTOCLAIM")
            .key(key)
            .arg(group)
            .arg(consumer)
            .millis(idle)
            .arg("0")
            .arg("COUNT")
            .arg(limit),
        reply -> entries(codec()).apply(reply.asList().get(1)));
  }

  /**
   * Takes over up to {@code limit} entries that have gone unacknowledged for {@code idle}, from a
   * cursor on. Start with {@link Claimed#START}.
   */
  default CompletableFuture<Claimed<StreamEntry<V>>> xautoclaim(
      String key, String group, String consumer, Duration idle, String cursor, int limit) {
    return run(
        write("XAUTOCLAIM")
            .key(key)
            .arg(group)
            .arg(consumer)
            .millis(idle)
            .arg(cursor)
            .arg("COUNT")
            .arg(limit),
        StreamReplies.claimed(entries(codec())));
  }

  /** Acknowledges entries, and returns how many were pending. */
  default CompletableFuture<Long> xack(String key, String group, String... ids) {
    return run(write("XACK").key(key).arg(group).args(List.of(ids)), Resp::asLong);
  }

  /** Makes a group read on after an id; {@code $} is the end. */
  default CompletableFuture<@Nullable Void> xgroupSetId(String key, String group, String afterId) {
    return run(write("XGROUP").arg("SETID").key(key).arg(group).arg(afterId), Replies::ignore);
  }

  /** Adds a consumer to a group, and returns whether it is new. */
  default CompletableFuture<Boolean> xgroupCreateConsumer(
      String key, String group, String consumer) {
    return run(
        write("XGROUP").arg("CREATECONSUMER").key(key).arg(group).arg(consumer), Replies::flag);
  }

  /** Removes a consumer, and returns how many pending entries went with it. */
  default CompletableFuture<Long> xgroupDelConsumer(String key, String group, String consumer) {
    return run(write("XGROUP").arg("DELCONSUMER").key(key).arg(group).arg(consumer), Resp::asLong);
  }

  /** Sums up the entries that a group has not acknowledged. */
  default CompletableFuture<StreamInfo.Backlog> xpending(String key, String group) {
    return run(read("XPENDING").key(key).arg(group), StreamReplies::backlog);
  }

  /**
   * Returns up to {@code limit} entries between two ids that have gone unacknowledged for {@code
   * idle}: a consumer's, or with null anyone's.
   */
  default CompletableFuture<List<StreamInfo.Pending>> xpending(
      String key,
      String group,
      @Nullable String consumer,
      Duration idle,
      String first,
      String last,
      int limit) {
    return run(
        read("XPENDING")
            .key(key)
            .arg(group)
            .arg("IDLE")
            .millis(idle)
            .arg(first)
            .arg(last)
            .arg(limit)
            .args(consumer == null ? List.of() : List.of(consumer)),
        listOf(StreamReplies::pending));
  }

  /** Takes over pending entries, and returns those that it got. */
  default CompletableFuture<List<StreamEntry<V>>> xclaim(
      String key, String group, String consumer, Claim claim) {
    return run(
        write("XCLAIM").key(key).arg(group).arg(consumer).with(claim::addTo), entries(codec()));
  }

  /** Takes over pending entries without counting a delivery, and returns their ids. */
  default CompletableFuture<List<String>> xclaimIds(
      String key, String group, String consumer, Claim claim) {
    return run(
        write("XCLAIM").key(key).arg(group).arg(consumer).with(claim::addTo).arg("JUSTID"),
        listOf(Resp::asText));
  }

  /** Does the same without counting a delivery, and returns only the ids. */
  default CompletableFuture<Claimed<String>> xautoclaimIds(
      String key, String group, String consumer, Duration idle, String cursor, int limit) {
    return run(
        write("XAUTOCLAIM")
            .key(key)
            .arg(group)
            .arg(consumer)
            .millis(idle)
            .arg(cursor)
            .arg("COUNT")
            .arg(limit)
            .arg("JUSTID"),
        StreamReplies.claimed(listOf(Resp::asText)));
  }

  /** Describes a stream's groups. */
  default CompletableFuture<List<StreamInfo.Group>> xinfoGroups(String key) {
    return run(read("XINFO").arg("GROUPS").key(key), listOf(StreamReplies::group));
  }

  /** Describes a group's consumers. */
  default CompletableFuture<List<StreamInfo.Member>> xinfoConsumers(String key, String group) {
    return run(read("XINFO").arg("CONSUMERS").key(key).arg(group), listOf(StreamReplies::member));
  }
}

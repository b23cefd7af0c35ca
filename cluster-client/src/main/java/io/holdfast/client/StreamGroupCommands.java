// Generated from AsyncStreamGroupCommands.java by BlockingFormsTest. Do not edit.
package io.holdfast.client;

import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Commands on the consumer groups of streams.
 *
 * @param <V> the type of the values
 */
public interface StreamGroupCommands<V> extends Runner<V> {
  /**
   * Creates a consumer group, and the stream if need be, to read after an id; {@code $} is the end.
   */
  default void xgroupCreate(String key, String group, String afterId) {
    new Immediate<>(this).xgroupCreate(key, group, afterId).join();
  }

  /** Deletes a consumer group, and returns whether it existed. */
  default boolean xgroupDestroy(String key, String group) {
    return new Immediate<>(this).xgroupDestroy(key, group).join();
  }

  /**
   * Takes up to {@code limit} new entries for a consumer, waiting for the first; none if it does
   * not come.
   */
  default List<StreamEntry<V>> xreadGroup(
      String key, String group, String consumer, int limit, Duration wait) {
    return new Immediate<>(this).xreadGroup(key, group, consumer, limit, wait).join();
  }

  /**
   * Takes up to {@code limit} entries of each stream for a consumer, by key. The id {@code >} asks
   * for new entries, and any other for the consumer's own pending ones after it. With {@code noAck}
   * they need no acknowledgement.
   */
  default Map<String, List<StreamEntry<V>>> xreadGroup(
      Map<String, String> afterIds, String group, String consumer, int limit, boolean noAck) {
    return new Immediate<>(this).xreadGroup(afterIds, group, consumer, limit, noAck).join();
  }

  /** Like {@link #xreadGroup(Map, String, String, int, boolean)}, but waits for the first entry. */
  default Map<String, List<StreamEntry<V>>> xreadGroup(
      Map<String, String> afterIds,
      String group,
      String consumer,
      int limit,
      boolean noAck,
      Duration wait) {
    return new Immediate<>(this).xreadGroup(afterIds, group, consumer, limit, noAck, wait).join();
  }

  /** Takes over up to {@code limit} entries that have gone unacknowledged for {@code idle}. */
  default List<StreamEntry<V>> xautoclaim(
      String key, String group, String consumer, Duration idle, int limit) {
    return new Immediate<>(this).xautoclaim(key, group, consumer, idle, limit).join();
  }

  /**
   * Takes over up to {@code limit} entries that have gone unacknowledged for {@code idle}, from a
   * cursor on. Start with {@link Claimed#START}.
   */
  default Claimed<StreamEntry<V>> xautoclaim(
      String key, String group, String consumer, Duration idle, String cursor, int limit) {
    return new Immediate<>(this).xautoclaim(key, group, consumer, idle, cursor, limit).join();
  }

  /** Acknowledges entries, and returns how many were pending. */
  default long xack(String key, String group, String... ids) {
    return new Immediate<>(this).xack(key, group, ids).join();
  }

  /** Makes a group read on after an id; {@code $} is the end. */
  default void xgroupSetId(String key, String group, String afterId) {
    new Immediate<>(this).xgroupSetId(key, group, afterId).join();
  }

  /** Adds a consumer to a group, and returns whether it is new. */
  default boolean xgroupCreateConsumer(String key, String group, String consumer) {
    return new Immediate<>(this).xgroupCreateConsumer(key, group, consumer).join();
  }

  /** Removes a consumer, and returns how many pending entries went with it. */
  default long xgroupDelConsumer(String key, String group, String consumer) {
    return new Immediate<>(this).xgroupDelConsumer(key, group, consumer).join();
  }

  /** Sums up the entries that a group has not acknowledged. */
  default StreamInfo.Backlog xpending(String key, String group) {
    return new Immediate<>(this).xpending(key, group).join();
  }

  /**
   * Returns up to {@code limit} entries between two ids that have gone unacknowledged for {@code
   * idle}: a consumer's, or with null anyone's.
   */
  default List<StreamInfo.Pending> xpending(
      String key,
      String group,
      @Nullable String consumer,
      Duration idle,
      String first,
      String last,
      int limit) {
    return new Immediate<>(this).xpending(key, group, consumer, idle, first, last, limit).join();
  }

  /** Takes over pending entries, and returns those that it got. */
  default List<StreamEntry<V>> xclaim(String key, String group, String consumer, Claim claim) {
    return new Immediate<>(this).xclaim(key, group, consumer, claim).join();
  }

  /** Takes over pending entries without counting a delivery, and returns their ids. */
  default List<String> xclaimIds(String key, String group, String consumer, Claim claim) {
    return new Immediate<>(this).xclaimIds(key, group, consumer, claim).join();
  }

  /** Does the same without counting a delivery, and returns only the ids. */
  default Claimed<String> xautoclaimIds(
      String key, String group, String consumer, Duration idle, String cursor, int limit) {
    return new Immediate<>(this).xautoclaimIds(key, group, consumer, idle, cursor, limit).join();
  }

  /** Describes a stream's groups. */
  default List<StreamInfo.Group> xinfoGroups(String key) {
    return new Immediate<>(this).xinfoGroups(key).join();
  }

  /** Describes a group's consumers. */
  default List<StreamInfo.Member> xinfoConsumers(String key, String group) {
    return new Immediate<>(this).xinfoConsumers(key, group).join();
  }
}

package io.holdfast.client;

import static io.holdfast.client.Command.read;
import static io.holdfast.client.Command.write;
import static io.holdfast.client.Replies.entries;

import io.holdfast.protocol.resp.Resp;
import java.time.Duration;
import java.util.List;
import java.util.Map;

/**
 * Commands on streams. Ids are text, such as {@code 1700000000000-0}.
 *
 * @param <V> the type of the values
 */
public interface StreamCommands<V> extends Runner<V> {
  /** Appends an entry, and returns its id. */
  default String xadd(String key, Map<String, V> fields) {
    return run(write("XADD").key(key).arg("*").entries(codec(), fields, false), Resp::asText);
  }

  /** Appends an entry, trims the stream to about {@code maxLength} entries, and returns the id. */
  default String xadd(String key, Map<String, V> fields, long maxLength) {
    return run(
        write("XADD")
            .key(key)
            .arg("MAXLEN")
            .arg("~")
            .arg(maxLength)
            .arg("*")
            .entries(codec(), fields, false),
        Resp::asText);
  }

  /** Returns the number of entries. */
  default long xlen(String key) {
    return run(read("XLEN").key(key), Resp::asLong);
  }

  /** Returns up to {@code limit} entries between two ids; {@code -} and {@code +} are the ends. */
  default List<StreamEntry<V>> xrange(String key, String first, String last, int limit) {
    return run(
        read("XRANGE").key(key).arg(first).arg(last).arg("COUNT").arg(limit), entries(codec()));
  }

  /** Returns up to {@code limit} entries between two ids, newest first. */
  default List<StreamEntry<V>> xrevrange(String key, String last, String first, int limit) {
    return run(
        read("XREVRANGE").key(key).arg(last).arg(first).arg("COUNT").arg(limit), entries(codec()));
  }

  /**
   * Returns up to {@code limit} entries after an id, waiting for the first; none if it does not
   * come.
   */
  default List<StreamEntry<V>> xread(String key, String afterId, int limit, Duration wait) {
    return run(
        read("XREAD")
            .arg("COUNT")
            .arg(limit)
            .arg("BLOCK")
            .waitMillis(wait)
            .arg("STREAMS")
            .key(key)
            .arg(afterId),
        Replies.entriesOfOnlyStream(codec()));
  }

  /** Deletes entries, and returns how many existed. */
  default long xdel(String key, String... ids) {
    return run(write("XDEL").key(key).args(List.of(ids)), Resp::asLong);
  }

  /** Keeps only the newest {@code maxLength} entries, and returns how many went. */
  default long xtrim(String key, long maxLength) {
    return run(write("XTRIM").key(key).arg("MAXLEN").arg(maxLength), Resp::asLong);
  }

  /**
   * Creates a consumer group, and the stream if need be, to read after an id; {@code $} is the end.
   */
  default void xgroupCreate(String key, String group, String afterId) {
    run(
        write("XGROUP").arg("CREATE").key(key).arg(group).arg(afterId).arg("MKSTREAM"),
        Replies::ignore);
  }

  /** Deletes a consumer group, and returns whether it existed. */
  default boolean xgroupDestroy(String key, String group) {
    return run(write("XGROUP").arg("DESTROY").key(key).arg(group), Replies::flag);
  }

  /**
   * Takes up to {@code limit} new entries for a consumer, waiting for the first; none if it does
   * not come.
   */
  default List<StreamEntry<V>> xreadGroup(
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
        Replies.entriesOfOnlyStream(codec()));
  }

  /** Takes over up to {@code limit} entries that have gone unacknowledged for {@code idle}. */
  default List<StreamEntry<V>> xautoclaim(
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

  /** Acknowledges entries, and returns how many were pending. */
  default long xack(String key, String group, String... ids) {
    return run(write("XACK").key(key).arg(group).args(List.of(ids)), Resp::asLong);
  }
}

package io.holdfast.client;

import static io.holdfast.client.Command.read;
import static io.holdfast.client.Command.write;
import static io.holdfast.client.Replies.value;
import static io.holdfast.client.StreamReplies.entries;

import io.holdfast.protocol.resp.Resp;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * Commands on streams. Ids are text, such as {@code 1700000000000-0}.
 *
 * @param <V> the type of the values
 */
public interface AsyncStreamCommands<V> extends AsyncRunner<V> {
  /** Appends an entry, and returns its id. */
  default CompletableFuture<String> xadd(String key, Map<String, V> fields) {
    return run(write("XADD").key(key).arg("*").entries(codec(), fields, false), Resp::asText);
  }

  /** Appends an entry, trims the stream to about {@code maxLength} entries, and returns the id. */
  default CompletableFuture<String> xadd(String key, Map<String, V> fields, long maxLength) {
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

  /**
   * Appends an entry with an id, or {@code *} for the next one, trims the stream, and returns the
   * id.
   */
  default CompletableFuture<String> xadd(String key, String id, Map<String, V> fields, Trim trim) {
    return run(
        write("XADD").key(key).with(trim::addTo).arg(id).entries(codec(), fields, false),
        Resp::asText);
  }

  /** Returns the number of entries. */
  default CompletableFuture<Long> xlen(String key) {
    return run(read("XLEN").key(key), Resp::asLong);
  }

  /** Returns up to {@code limit} entries between two ids; {@code -} and {@code +} are the ends. */
  default CompletableFuture<List<StreamEntry<V>>> xrange(
      String key, String first, String last, int limit) {
    return run(
        read("XRANGE").key(key).arg(first).arg(last).arg("COUNT").arg(limit), entries(codec()));
  }

  /** Returns up to {@code limit} entries between two ids, newest first. */
  default CompletableFuture<List<StreamEntry<V>>> xrevrange(
      String key, String last, String first, int limit) {
    return run(
        read("XREVRANGE").key(key).arg(last).arg(first).arg("COUNT").arg(limit), entries(codec()));
  }

  /**
   * Returns up to {@code limit} entries after an id, waiting for the first; none if it does not
   * come.
   */
  default CompletableFuture<List<StreamEntry<V>>> xread(
      String key, String afterId, int limit, Duration wait) {
    return run(
        read("XREAD")
            .arg("COUNT")
            .arg(limit)
            .arg("BLOCK")
            .waitMillis(wait)
            .arg("STREAMS")
            .key(key)
            .arg(afterId),
        StreamReplies.entriesOfOnlyStream(codec()));
  }

  /**
   * Returns up to {@code limit} entries of each stream after its id, by key. A stream with none is
   * left out.
   */
  default CompletableFuture<Map<String, List<StreamEntry<V>>>> xread(
      Map<String, String> afterIds, int limit) {
    return run(
        read("XREAD").arg("COUNT").arg(limit).streams(afterIds),
        StreamReplies.entriesByStream(codec()));
  }

  /** Like {@link #xread(Map, int)}, but waits for the first entry. */
  default CompletableFuture<Map<String, List<StreamEntry<V>>>> xread(
      Map<String, String> afterIds, int limit, Duration wait) {
    return run(
        read("XREAD").arg("COUNT").arg(limit).arg("BLOCK").waitMillis(wait).streams(afterIds),
        StreamReplies.entriesByStream(codec()));
  }

  /** Deletes entries, and returns how many existed. */
  default CompletableFuture<Long> xdel(String key, String... ids) {
    return run(write("XDEL").key(key).args(List.of(ids)), Resp::asLong);
  }

  /** Keeps only the newest {@code maxLength} entries, and returns how many went. */
  default CompletableFuture<Long> xtrim(String key, long maxLength) {
    return run(write("XTRIM").key(key).arg("MAXLEN").arg(maxLength), Resp::asLong);
  }

  /** Trims a stream, and returns how many entries went. */
  default CompletableFuture<Long> xtrim(String key, Trim trim) {
    return run(write("XTRIM").key(key).with(trim::addTo), Resp::asLong);
  }

  /** Appends an entry only to a stream that exists, and returns its id, or else null. */
  default CompletableFuture<@Nullable String> xaddIfExists(
      String key, String id, Map<String, V> fields, Trim trim) {
    return run(
        write("XADD")
            .key(key)
            .arg("NOMKSTREAM")
            .with(trim::addTo)
            .arg(id)
            .entries(codec(), fields, false),
        value(Codec.STRING));
  }

  /** Sets the id that new entries must exceed. */
  default CompletableFuture<@Nullable Void> xsetid(String key, String lastId) {
    return run(write("XSETID").key(key).arg(lastId), Replies::ignore);
  }

  /** Describes a stream. */
  default CompletableFuture<StreamInfo> xinfoStream(String key) {
    return run(read("XINFO").arg("STREAM").key(key), StreamReplies::info);
  }
}

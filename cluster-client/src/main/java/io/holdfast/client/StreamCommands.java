// Generated from AsyncStreamCommands.java by BlockingFormsTest. Do not edit.
package io.holdfast.client;

import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Commands on streams. Ids are text, such as {@code 1700000000000-0}.
 *
 * @param <V> the type of the values
 */
public interface StreamCommands<V> extends Runner<V> {
  /** Appends an entry, and returns its id. */
  default String xadd(String key, Map<String, V> fields) {
    return new Immediate<>(this).xadd(key, fields).join();
  }

  /** Appends an entry, trims the stream to about {@code maxLength} entries, and returns the id. */
  default String xadd(String key, Map<String, V> fields, long maxLength) {
    return new Immediate<>(this).xadd(key, fields, maxLength).join();
  }

  /**
   * Appends an entry with an id, or {@code *} for the next one, trims the stream, and returns the
   * id.
   */
  default String xadd(String key, String id, Map<String, V> fields, Trim trim) {
    return new Immediate<>(this).xadd(key, id, fields, trim).join();
  }

  /** Returns the number of entries. */
  default long xlen(String key) {
    return new Immediate<>(this).xlen(key).join();
  }

  /** Returns up to {@code limit} entries between two ids; {@code -} and {@code +} are the ends. */
  default List<StreamEntry<V>> xrange(String key, String first, String last, int limit) {
    return new Immediate<>(this).xrange(key, first, last, limit).join();
  }

  /** Returns up to {@code limit} entries between two ids, newest first. */
  default List<StreamEntry<V>> xrevrange(String key, String last, String first, int limit) {
    return new Immediate<>(this).xrevrange(key, last, first, limit).join();
  }

  /**
   * Returns up to {@code limit} entries after an id, waiting for the first; none if it does not
   * come.
   */
  default List<StreamEntry<V>> xread(String key, String afterId, int limit, Duration wait) {
    return new Immediate<>(this).xread(key, afterId, limit, wait).join();
  }

  /**
   * Returns up to {@code limit} entries of each stream after its id, by key. A stream with none is
   * left out.
   */
  default Map<String, List<StreamEntry<V>>> xread(Map<String, String> afterIds, int limit) {
    return new Immediate<>(this).xread(afterIds, limit).join();
  }

  /** Like {@link #xread(Map, int)}, but waits for the first entry. */
  default Map<String, List<StreamEntry<V>>> xread(
      Map<String, String> afterIds, int limit, Duration wait) {
    return new Immediate<>(this).xread(afterIds, limit, wait).join();
  }

  /** Deletes entries, and returns how many existed. */
  default long xdel(String key, String... ids) {
    return new Immediate<>(this).xdel(key, ids).join();
  }

  /** Keeps only the newest {@code maxLength} entries, and returns how many went. */
  default long xtrim(String key, long maxLength) {
    return new Immediate<>(this).xtrim(key, maxLength).join();
  }

  /** Trims a stream, and returns how many entries went. */
  default long xtrim(String key, Trim trim) {
    return new Immediate<>(this).xtrim(key, trim).join();
  }

  /** Appends an entry only to a stream that exists, and returns its id, or else null. */
  default @Nullable String xaddIfExists(String key, String id, Map<String, V> fields, Trim trim) {
    return new Immediate<>(this).xaddIfExists(key, id, fields, trim).join();
  }

  /** Sets the id that new entries must exceed. */
  default void xsetid(String key, String lastId) {
    new Immediate<>(this).xsetid(key, lastId).join();
  }

  /** Describes a stream. */
  default StreamInfo xinfoStream(String key) {
    return new Immediate<>(this).xinfoStream(key).join();
  }
}

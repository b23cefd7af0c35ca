package io.holdfast.client;

import io.holdfast.protocol.resp.Resp;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The Java type of what a script or function returns.
 *
 * <pre>{@code
 * List<Long> counts = client.eval(script, Result.listOf(Result.LONG), keys);
 * }</pre>
 *
 * @param <T> that type
 */
@FunctionalInterface
public interface Result<T extends @Nullable Object> {
  /** An integer, or text that spells one. */
  Result<Long> LONG = Resp::asLong;

  /** A number. Lua's own lose their fraction, so return {@code tostring(number)}. */
  Result<Double> DOUBLE = Resp::asDouble;

  /**
   * False for Lua's {@code false}, {@code nil} and 0, and true for {@code true} and other integers.
   */
  Result<Boolean> BOOLEAN = reply -> !reply.isNil() && reply.asLong() != 0;

  /** UTF-8 text. */
  Result<String> TEXT = Resp::asText;

  /** The reply as it came. */
  Result<Resp> RAW = reply -> reply;

  /** Returns the value that a reply stands for, and throws if it is of another kind. */
  T read(Resp reply);

  /** A value that a codec reads. */
  static <V> Result<V> of(Codec<V> codec) {
    return reply -> codec.decode(reply.asBytes());
  }

  /** Another result, or null for Lua's {@code nil} and {@code false}. */
  static <T> Result<@Nullable T> orNull(Result<T> result) {
    return reply -> reply.isNil() ? null : result.read(reply);
  }

  /** A Lua array. */
  static <T extends @Nullable Object> Result<List<T>> listOf(Result<T> element) {
    return Replies.<T>listOf(element::read)::apply;
  }

  /** A Lua array of names and values in turn, such as {@code HGETALL} gives. */
  static <T extends @Nullable Object> Result<Map<String, T>> mapOf(Result<T> value) {
    return Replies.<T>mapOf(value::read)::apply;
  }
}

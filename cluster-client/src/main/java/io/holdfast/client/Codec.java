package io.holdfast.client;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.ObjectMapper;
import java.util.function.Function;

/**
 * Turns values into bytes and back. Keys and field names are always strings; {@link Keys} makes one
 * of any bytes.
 *
 * @param <V> the type of the values
 */
public interface Codec<V> {
  /** UTF-8 text. */
  Codec<String> STRING = of(text -> text.getBytes(UTF_8), bytes -> new String(bytes, UTF_8));

  /** Bytes as they are. */
  Codec<byte[]> BYTES = of(bytes -> bytes, bytes -> bytes);

  /** Returns the bytes to store. */
  byte[] encode(V value);

  /** Returns the value that these stored bytes stand for. */
  V decode(byte[] bytes);

  /** Returns a codec made of two functions. */
  static <V> Codec<V> of(Function<V, byte[]> encoder, Function<byte[], V> decoder) {
    return new Codec<>() {
      @Override
      public byte[] encode(V value) {
        return encoder.apply(value);
      }

      @Override
      public V decode(byte[] bytes) {
        return decoder.apply(bytes);
      }
    };
  }

  /**
   * Returns a JSON codec that skips unknown fields, so that a class can gain some. It writes dates
   * and times in ISO 8601.
   */
  static <V> Codec<V> json(Class<V> type) {
    return new JsonCodec<>(type);
  }

  /** Returns such a codec for a generic type: {@code json(new TypeOf<List<User>>() {})}. */
  static <V> Codec<V> json(TypeOf<V> type) {
    return new JsonCodec<>(type.type);
  }

  /** Returns a JSON codec that uses your mapper. */
  @SuppressWarnings("exports") // Whoever has a mapper already reads Jackson.
  static <V> Codec<V> json(ObjectMapper mapper, Class<V> type) {
    return new JsonCodec<>(mapper, type);
  }
}

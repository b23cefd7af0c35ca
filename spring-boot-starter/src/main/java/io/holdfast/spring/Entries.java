package io.holdfast.spring;

import io.holdfast.client.Codec;
import java.nio.ByteBuffer;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.cache.Cache.ValueWrapper;
import org.springframework.cache.support.SimpleValueWrapper;

/**
 * The stored form of one cache's values.
 *
 * <pre>
 * | 0 version | 1 is null | 2 generation | 18 the codec's bytes, unless it is null ...
 * </pre>
 */
final class Entries {
  private static final Logger LOG = LoggerFactory.getLogger(Entries.class);
  private static final byte VERSION = 1;
  private static final int IS_NULL = 1;
  private static final int GENERATION = 2;
  private static final int VALUE = GENERATION + Generation.BYTES;

  private final String cache;
  private final Codec<Object> codec;
  private volatile boolean warned;

  Entries(String cache, Codec<Object> codec) {
    this.cache = cache;
    this.codec = codec;
  }

  byte[] write(byte[] generation, @Nullable Object value) {
    byte[] encoded = value == null ? new byte[0] : codec.encode(value);
    return ByteBuffer.allocate(VALUE + encoded.length)
        .put(VERSION)
        .put((byte) (value == null ? 1 : 0))
        .put(GENERATION, generation, 0, Generation.BYTES)
        .put(VALUE, encoded)
        .array();
  }

  /** Returns the value of an entry of this generation, and null for any other. */
  @Nullable ValueWrapper readIfOf(byte @Nullable [] generation, byte[] entry) {
    boolean current =
        generation != null
            && entry.length >= VALUE
            && Arrays.equals(entry, GENERATION, VALUE, generation, 0, generation.length);
    return current ? read(entry) : null;
  }

  /** Returns null if it cannot be read, as when a deployment has changed the value's class. */
  @Nullable ValueWrapper read(byte[] entry) {
    if (entry.length < VALUE || entry[0] != VERSION) {
      return null;
    }
    if (entry[IS_NULL] != 0) {
      return new SimpleValueWrapper(null);
    }
    try {
      return new SimpleValueWrapper(codec.decode(Arrays.copyOfRange(entry, VALUE, entry.length)));
    } catch (RuntimeException e) {
      if (!warned) {
        warned = true;
        LOG.warn("The cache {} has values that cannot be read, which count as misses", cache, e);
      }
      return null;
    }
  }
}

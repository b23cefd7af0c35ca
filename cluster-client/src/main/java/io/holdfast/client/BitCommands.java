// Generated from AsyncBitCommands.java by BlockingFormsTest. Do not edit.
package io.holdfast.client;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Commands on bitmaps and HyperLogLogs.
 *
 * @param <V> the type of the values
 */
public interface BitCommands<V> extends Runner<V> {
  /** Returns one bit. */
  default boolean getbit(String key, long offset) {
    return new Immediate<>(this).getbit(key, offset).join();
  }

  /** Sets one bit, and returns what it was. */
  default boolean setbit(String key, long offset, boolean bit) {
    return new Immediate<>(this).setbit(key, offset, bit).join();
  }

  /** Returns how many bits are set. */
  default long bitcount(String key) {
    return new Immediate<>(this).bitcount(key).join();
  }

  /**
   * Returns how many bits are set from {@code first} to {@code last}; negative offsets count from
   * the end.
   */
  default long bitcount(String key, long first, long last, BitUnit unit) {
    return new Immediate<>(this).bitcount(key, first, last, unit).join();
  }

  /** Returns the offset of the first bit with this value, or -1. */
  default long bitpos(String key, boolean bit) {
    return new Immediate<>(this).bitpos(key, bit).join();
  }

  /**
   * Returns the offset of the first bit with this value from {@code first} to {@code last}, or -1.
   */
  default long bitpos(String key, boolean bit, long first, long last, BitUnit unit) {
    return new Immediate<>(this).bitpos(key, bit, first, last, unit).join();
  }

  /** Stores the AND, OR, XOR or NOT of bitmaps, and returns its length in bytes. */
  default long bitop(String operation, String destination, String... keys) {
    return new Immediate<>(this).bitop(operation, destination, keys).join();
  }

  /** Adds elements to a HyperLogLog, and returns whether its estimate may have changed. */
  @SuppressWarnings("unchecked")
  default boolean pfadd(String key, V... elements) {
    return new Immediate<>(this).pfadd(key, elements).join();
  }

  /** Returns the estimated number of distinct elements in the union of HyperLogLogs. */
  default long pfcount(String... keys) {
    return new Immediate<>(this).pfcount(keys).join();
  }

  /** Merges HyperLogLogs into one. */
  default void pfmerge(String destination, String... keys) {
    new Immediate<>(this).pfmerge(destination, keys).join();
  }

  /**
   * Reads and changes integers in a bitmap. Returns a result for each step but {@link
   * BitField#overflow}, which is null where an overflow made it fail.
   */
  default List<@Nullable Long> bitfield(String key, BitField... steps) {
    return new Immediate<>(this).bitfield(key, steps).join();
  }
}

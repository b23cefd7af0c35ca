package io.holdfast.client;

import static io.holdfast.client.Command.read;
import static io.holdfast.client.Command.write;

import io.holdfast.protocol.resp.Resp;
import java.util.List;

/**
 * Commands on bitmaps and HyperLogLogs.
 *
 * @param <V> the type of the values
 */
public interface BitCommands<V> extends Runner<V> {
  /** Returns one bit. */
  default boolean getbit(String key, long offset) {
    return run(read("GETBIT").key(key).arg(offset), Replies::flag);
  }

  /** Sets one bit, and returns what it was. */
  default boolean setbit(String key, long offset, boolean bit) {
    return run(write("SETBIT").key(key).arg(offset).arg(bit ? 1 : 0), Replies::flag);
  }

  /** Returns how many bits are set. */
  default long bitcount(String key) {
    return run(read("BITCOUNT").key(key), Resp::asLong);
  }

  /** Returns the offset of the first bit with this value, or -1. */
  default long bitpos(String key, boolean bit) {
    return run(read("BITPOS").key(key).arg(bit ? 1 : 0), Resp::asLong);
  }

  /** Stores the AND, OR, XOR or NOT of bitmaps, and returns its length in bytes. */
  default long bitop(String operation, String destination, String... keys) {
    return run(write("BITOP").arg(operation).key(destination).keys(List.of(keys)), Resp::asLong);
  }

  /** Adds elements to a HyperLogLog, and returns whether its estimate may have changed. */
  @SuppressWarnings("unchecked") // The array is only read.
  default boolean pfadd(String key, V... elements) {
    return run(write("PFADD").key(key).values(codec(), List.of(elements)), Replies::flag);
  }

  /** Returns the estimated number of distinct elements in the union of HyperLogLogs. */
  default long pfcount(String... keys) {
    return run(read("PFCOUNT").keys(List.of(keys)), Resp::asLong);
  }

  /** Merges HyperLogLogs into one. */
  default void pfmerge(String destination, String... keys) {
    run(write("PFMERGE").key(destination).keys(List.of(keys)), Replies::ignore);
  }
}

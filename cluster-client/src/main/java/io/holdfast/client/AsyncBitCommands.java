package io.holdfast.client;

import static io.holdfast.client.Command.read;
import static io.holdfast.client.Command.write;

import io.holdfast.protocol.resp.Resp;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * Commands on bitmaps and HyperLogLogs.
 *
 * @param <V> the type of the values
 */
public interface AsyncBitCommands<V> extends AsyncRunner<V> {
  /** Returns one bit. */
  default CompletableFuture<Boolean> getbit(String key, long offset) {
    return run(read("GETBIT").key(key).arg(offset), Replies::flag);
  }

  /** Sets one bit, and returns what it was. */
  default CompletableFuture<Boolean> setbit(String key, long offset, boolean bit) {
    return run(write("SETBIT").key(key).arg(offset).arg(bit ? 1 : 0), Replies::flag);
  }

  /** Returns how many bits are set. */
  default CompletableFuture<Long> bitcount(String key) {
    return run(read("BITCOUNT").key(key), Resp::asLong);
  }

  /**
   * Returns how many bits are set from {@code first} to {@code last}; negative offsets count from
   * the end.
   */
  default CompletableFuture<Long> bitcount(String key, long first, long last, BitUnit unit) {
    return run(read("BITCOUNT").key(key).arg(first).arg(last).arg(unit.name()), Resp::asLong);
  }

  /** Returns the offset of the first bit with this value, or -1. */
  default CompletableFuture<Long> bitpos(String key, boolean bit) {
    return run(read("BITPOS").key(key).arg(bit ? 1 : 0), Resp::asLong);
  }

  /**
   * Returns the offset of the first bit with this value from {@code first} to {@code last}, or -1.
   */
  default CompletableFuture<Long> bitpos(
      String key, boolean bit, long first, long last, BitUnit unit) {
    return run(
        read("BITPOS").key(key).arg(bit ? 1 : 0).arg(first).arg(last).arg(unit.name()),
        Resp::asLong);
  }

  /** Stores the AND, OR, XOR or NOT of bitmaps, and returns its length in bytes. */
  default CompletableFuture<Long> bitop(String operation, String destination, String... keys) {
    return run(write("BITOP").arg(operation).key(destination).keys(List.of(keys)), Resp::asLong);
  }

  /** Adds elements to a HyperLogLog, and returns whether its estimate may have changed. */
  @SuppressWarnings("unchecked") // The array is only read.
  default CompletableFuture<Boolean> pfadd(String key, V... elements) {
    return run(write("PFADD").key(key).values(codec(), List.of(elements)), Replies::flag);
  }

  /** Returns the estimated number of distinct elements in the union of HyperLogLogs. */
  default CompletableFuture<Long> pfcount(String... keys) {
    return run(read("PFCOUNT").keys(List.of(keys)), Resp::asLong);
  }

  /** Merges HyperLogLogs into one. */
  default CompletableFuture<@Nullable Void> pfmerge(String destination, String... keys) {
    return run(write("PFMERGE").key(destination).keys(List.of(keys)), Replies::ignore);
  }

  /**
   * Reads and changes integers in a bitmap. Returns a result for each step but {@link
   * BitField#overflow}, which is null where an overflow made it fail.
   */
  default CompletableFuture<List<@Nullable Long>> bitfield(String key, BitField... steps) {
    return this.<List<@Nullable Long>>run(
        BitField.command(key, List.of(steps)),
        Replies.<@Nullable Long>listOf(Replies::optionalLong));
  }
}

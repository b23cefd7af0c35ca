package io.holdfast.client;

import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicIntegerArray;

/**
 * A client's asynchronous writes that are on their way. One thread's calls run in order, so a read
 * that follows such a write must queue behind it, and not be answered from the {@link NearCache}.
 */
final class UnansweredWrites {
  private static final int BUCKETS = 1 << 10;

  private final AtomicInteger all = new AtomicInteger();

  /** Counts by the hash of the key, and at the end the writes that may change any. */
  private final AtomicIntegerArray byKey = new AtomicIntegerArray(BUCKETS + 1);

  @SuppressWarnings("FutureReturnValueIgnored") // It only counts.
  void add(Call<?> write) {
    Command command = write.command;
    int bucket = command.footprint() == Command.ANY_KEY ? BUCKETS : bucketOf(command.firstKey());
    byKey.incrementAndGet(bucket);
    all.incrementAndGet();
    write.whenComplete(
        (reply, failure) -> {
          all.decrementAndGet();
          byKey.decrementAndGet(bucket);
        });
  }

  boolean mayChange(String key) {
    return all.get() != 0 && (byKey.get(BUCKETS) != 0 || byKey.get(bucketOf(key)) != 0);
  }

  private static int bucketOf(String key) {
    return key.hashCode() & (BUCKETS - 1);
  }
}

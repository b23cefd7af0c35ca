package io.holdfast.node.server;

import io.holdfast.node.memory.JavaHeap;
import io.holdfast.node.session.Push;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;

/**
 * The heap that messages take while they wait for subscribers that are behind. Subscribers share a
 * message's arrays, so each array counts once, however many wait for it. Any thread may call this.
 */
final class UnreadMessages {
  /** An array's header, its entry here and its part of a {@link Push}. */
  private static final int ARRAY_OVERHEAD = 72;

  /** A place in one subscriber's queue. */
  private static final int REFERENCE = 8;

  /** How far each subscriber is behind, which says who must go when the memory is spent. */
  final Budget lag = new Budget(Long.MAX_VALUE);

  private final long limit;
  private final AtomicLong bytes = new AtomicLong();

  /** How many wait for each array. Arrays are equal only to themselves. */
  private final ConcurrentHashMap<Object, Integer> waiting = new ConcurrentHashMap<>();

  UnreadMessages(long limit) {
    this.limit = limit;
  }

  boolean isSpent() {
    return bytes.get() >= limit;
  }

  void retain(Push message) {
    bytes.addAndGet(REFERENCE + retain(message.head()) + retain(message.body()));
  }

  void release(Push message) {
    long freed = REFERENCE + release(message.head()) + release(message.body());
    bytes.addAndGet(-freed);
    JavaHeap.noteDropped(freed);
  }

  private long retain(byte[] array) {
    boolean first = array.length > 0 && waiting.merge(array, 1, Integer::sum) == 1;
    return first ? ARRAY_OVERHEAD + array.length : 0;
  }

  private long release(byte[] array) {
    boolean last =
        array.length > 0
            && waiting.computeIfPresent(array, (_, count) -> count == 1 ? null : count - 1) == null;
    return last ? ARRAY_OVERHEAD + array.length : 0;
  }
}

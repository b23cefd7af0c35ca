package io.holdfast.node.server;

import io.holdfast.node.memory.Buffer;
import io.holdfast.node.memory.Mem;
import io.holdfast.node.session.Push;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;

/**
 * Messages that any thread has pushed to a connection, until its socket has room for them. Only
 * {@link #offer} is for other threads.
 *
 * <p>Subscribers share a message for as long as it is here, and each copies it out a piece at a
 * time. So a thousand slow subscribers of a channel cost little more than one.
 *
 * <p>Messages leave in batches, of all that had come when the batch began. The client's own
 * requests run between batches: never inside a message, and however fast messages come.
 */
final class PushQueue {
  /** Publishers cannot be paused, so a subscriber this far behind is dropped. */
  static final long MOST_BYTES = 32 << 20;

  private final UnreadMessages unread;
  private final Budget.Share lag;

  private List<Push> offered = new ArrayList<>();
  private long offeredBytes;

  /** Messages that have been taken from those offered, oldest first. */
  private Deque<Push> queue = new ArrayDeque<>(0);

  private long queuedBytes;

  /** How many at the front of the queue are counted in {@link #unread}. */
  private int retained;

  /** How many at the front of the queue committed in an earlier term. */
  private int settled;

  /** How much of the first message has left. */
  private long position;

  private long leftInBatch;

  PushQueue(UnreadMessages unread) {
    this.unread = unread;
    this.lag = unread.lag.new Share();
  }

  /** Returns false, having kept nothing, if it is full. */
  synchronized boolean offer(Push message) {
    if (offeredBytes > MOST_BYTES) {
      return false;
    }
    offeredBytes += message.length();
    return offered.add(message);
  }

  /** Begins a batch unless one is under way, and returns how many of its bytes have yet to go. */
  long beginBatch() {
    takeOffered();
    if (leftInBatch == 0) {
      leftInBatch = queuedBytes;
    }
    return leftInBatch;
  }

  /** Appends the batch's next bytes, and returns the log offset that they wait for. */
  long moveTo(Buffer out, long most) {
    long left = Math.min(most, leftInBatch);
    leftInBatch -= left;
    queuedBytes -= left;
    long offset = 0;
    while (left > 0) {
      Push message = queue.element();
      long length = Math.min(left, message.length() - position);
      copy(message, position, length, out);
      offset = settled > 0 ? 0 : Math.max(offset, message.offset());
      left -= length;
      position += length;
      if (position == message.length()) {
        removeFirst();
      }
    }
    return offset;
  }

  /** Appends every message, and returns the log offset that they wait for. */
  long drainTo(Buffer out) {
    takeOffered();
    leftInBatch = queuedBytes;
    return moveTo(out, leftInBatch);
  }

  long leftInBatch() {
    return leftInBatch;
  }

  boolean isInBatch() {
    return leftInBatch > 0;
  }

  /** The bytes that have been taken in and have not left. */
  long size() {
    return queuedBytes;
  }

  /**
   * Ends a term as master, after which the log's offsets may start over. Returns whether every
   * message has committed; if so, they wait for nothing more.
   */
  boolean settle(long committed) {
    takeOffered();
    settled =
        queue.stream().skip(settled).allMatch(message -> message.offset() <= committed)
            ? queue.size()
            : 0;
    return settled == queue.size();
  }

  /** Ends a turn: counts what could not leave against the budget. */
  void retainRest() {
    var newest = queue.descendingIterator();
    for (; retained < queue.size(); retained++) {
      unread.retain(newest.next());
    }
    lag.set(queuedBytes);
  }

  /** Whether the subscriber is past its own limit, or is among those that have spent everyone's. */
  boolean isFarBehind() {
    return queuedBytes > MOST_BYTES || (unread.isSpent() && lag.isAmongLargest());
  }

  void clear() {
    takeOffered();
    while (!queue.isEmpty()) {
      removeFirst();
    }
    queuedBytes = 0;
    leftInBatch = 0;
    lag.set(0);
  }

  private void takeOffered() {
    List<Push> taken;
    synchronized (this) {
      if (offeredBytes == 0) {
        return;
      }
      taken = offered;
      queuedBytes += offeredBytes;
      offered = new ArrayList<>();
      offeredBytes = 0;
    }
    queue.addAll(taken);
  }

  private void removeFirst() {
    Push message = queue.remove();
    position = 0;
    settled = Math.max(0, settled - 1);
    if (retained > 0) {
      unread.release(message);
      if (--retained == 0) {
        queue = new ArrayDeque<>(queue); // A deque never shrinks.
        lag.set(0);
      }
    }
  }

  private static void copy(Push message, long from, long length, Buffer out) {
    long to = out.extend(length);
    byte[] head = message.head();
    int ofHead = Math.clamp(head.length - from, 0, (int) length);
    if (ofHead > 0) {
      Mem.copyIn(head, (int) from, to, ofHead);
    }
    if (ofHead < length) {
      int inBody = (int) (from + ofHead - head.length);
      Mem.copyIn(message.body(), inBody, to + ofHead, (int) length - ofHead);
    }
  }
}

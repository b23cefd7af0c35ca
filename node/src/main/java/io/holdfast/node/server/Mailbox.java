package io.holdfast.node.server;

import io.holdfast.node.memory.Buffer;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicLong;

/** Messages that any thread has pushed to a connection, until its own thread takes them. */
final class Mailbox {
  @SuppressWarnings("ArrayRecordComponent") // Never compared; all subscribers share the arrays.
  private record Message(byte[] head, byte[] body, long offset) {
    long length() {
      return (long) head.length + body.length;
    }
  }

  private final Queue<Message> messages = new ConcurrentLinkedQueue<>();
  private final AtomicLong bytes = new AtomicLong();

  void add(byte[] head, byte[] body, long offset) {
    Message message = new Message(head, body, offset);
    messages.add(message);
    bytes.addAndGet(message.length());
  }

  long bytes() {
    return bytes.get();
  }

  /** Appends the messages, and returns the log offset that they wait for. */
  long drainTo(Buffer out) {
    long offset = 0;
    for (Message message = messages.poll(); message != null; message = messages.poll()) {
      out.append(message.head());
      out.append(message.body());
      offset = Math.max(offset, message.offset());
      bytes.addAndGet(-message.length());
    }
    return offset;
  }
}

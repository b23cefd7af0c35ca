package io.holdfast.node.server;

import io.holdfast.node.memory.Buffer;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicLong;

/** Messages that any thread has pushed to a connection, until its own thread takes them. */
final class Mailbox {
  @SuppressWarnings("ArrayRecordComponent") // Never compared; one frame serves all subscribers.
  private record Message(byte[] frame, long offset) {}

  private final Queue<Message> messages = new ConcurrentLinkedQueue<>();
  private final AtomicLong bytes = new AtomicLong();

  void add(byte[] frame, long offset) {
    messages.add(new Message(frame, offset));
    bytes.addAndGet(frame.length);
  }

  long bytes() {
    return bytes.get();
  }

  /** Appends the messages, and returns the log offset that they wait for. */
  long drainTo(Buffer out) {
    long offset = 0;
    for (Message message = messages.poll(); message != null; message = messages.poll()) {
      out.append(message.frame());
      offset = Math.max(offset, message.offset());
      bytes.addAndGet(-message.frame().length);
    }
    return offset;
  }
}

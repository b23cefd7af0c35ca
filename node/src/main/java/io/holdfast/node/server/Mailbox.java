package io.holdfast.node.server;

import io.holdfast.node.command.Push;
import io.holdfast.node.memory.Buffer;
import java.util.ArrayList;
import java.util.List;

/** Messages that any thread has pushed to a connection, until its own thread takes them. */
final class Mailbox {
  /** Publishers cannot be paused, so a subscriber this far behind is dropped. */
  static final long MOST_BYTES = 32 << 20;

  private List<Push> messages = new ArrayList<>();
  private long bytes;

  /** Returns false, having kept nothing, if it is full. */
  synchronized boolean offer(Push message) {
    if (bytes > MOST_BYTES) {
      return false;
    }
    bytes += message.length();
    return messages.add(message);
  }

  /** Appends the messages, and returns the log offset that they wait for. */
  long drainTo(Buffer out) {
    List<Push> taken;
    synchronized (this) {
      if (bytes == 0) {
        return 0;
      }
      out.ensure(bytes);
      taken = messages;
      messages = new ArrayList<>();
      bytes = 0;
    }
    long offset = 0;
    for (Push message : taken) {
      out.append(message.head());
      if (message.body().length > 0) {
        out.append(message.body());
      }
      offset = Math.max(offset, message.offset());
    }
    return offset;
  }
}

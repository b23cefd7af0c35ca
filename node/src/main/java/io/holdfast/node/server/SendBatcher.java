package io.holdfast.node.server;

import io.holdfast.node.memory.Buffer;
import java.util.Arrays;

/**
 * Sends a worker's short replies several connections at a time.
 *
 * <p>Much of what a send costs is waking the receiver. An application has many connections behind
 * one thread, or one network card, which sends in quick succession wake only once.
 */
final class SendBatcher {
  private static final int MOST_WAITING = 64;
  private static final int ENOUGH_BYTES = 256 << 10;

  private final Buffer bytes = new Buffer();
  private final SocketWriter[] writers = new SocketWriter[MOST_WAITING];
  private final int[] lengths = new int[MOST_WAITING];
  private int count;

  /** Keeps a copy of the bytes until the next flush. */
  void add(SocketWriter writer, long address, int length) {
    bytes.append(address, length);
    writer.waiting = true;
    writers[count] = writer;
    lengths[count++] = length;
    if (count == MOST_WAITING || bytes.size() >= ENOUGH_BYTES) {
      flush();
    }
  }

  void flush() {
    long at = bytes.address();
    for (int i = 0; i < count; at += lengths[i++]) {
      writers[i].waiting = false;
      writers[i].sendNow(at, lengths[i]);
    }
    Arrays.fill(writers, 0, count, null); // Or closed connections would stay reachable.
    count = 0;
    bytes.truncate(0);
  }

  void close() {
    bytes.close();
  }
}

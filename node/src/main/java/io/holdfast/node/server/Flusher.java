package io.holdfast.node.server;

import io.netty.channel.Channel;
import java.util.ArrayDeque;
import java.util.Deque;

/**
 * Sends a worker's replies several connections at a time.
 *
 * <p>Much of what a send costs is waking the receiver. An application has many connections behind
 * one thread, or one network card, which sends in quick succession wake only once.
 */
final class Flusher {
  private static final int MOST_WAITING = 64;

  private final Deque<Channel> waiting = new ArrayDeque<>();

  void flushSoon(Channel channel) {
    if (!channel.isWritable()) {
      channel.flush(); // So much that it would count against the client as unread.
    } else if (waiting.add(channel) && waiting.size() >= MOST_WAITING) {
      flush();
    }
  }

  void flush() {
    while (!waiting.isEmpty()) {
      waiting.remove().flush();
    }
  }
}

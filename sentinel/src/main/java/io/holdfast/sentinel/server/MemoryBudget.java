package io.holdfast.sentinel.server;

import java.util.Collections;
import java.util.HashMap;
import java.util.Map;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The memory that all clients hold: waiting requests, unsent replies, subscriptions and names. Past
 * the limit the client that holds most is closed, so that no client can exhaust the heap that
 * failover runs on. Use it on the clients' event loop.
 */
final class MemoryBudget {
  private static final Logger LOG = LoggerFactory.getLogger(MemoryBudget.class);
  private static final long LIMIT = 64 << 20;

  private final Map<Session, Long> held = new HashMap<>();
  private long total;

  /** Notes what a client holds. This may close it, or others. */
  void charge(Session session, long bytes) {
    release(session);
    held.put(session, bytes);
    total += bytes;
    while (total > LIMIT) {
      Session largest = Collections.max(held.entrySet(), Map.Entry.comparingByValue()).getKey();
      LOG.warn(
          "Closing the connection from {}: it holds the most of the {} bytes that clients share",
          largest.address(),
          LIMIT);
      release(largest);
      largest.close();
    }
  }

  void release(Session session) {
    Long bytes = held.remove(session);
    total -= bytes == null ? 0 : bytes;
  }
}

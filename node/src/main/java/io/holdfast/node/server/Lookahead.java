package io.holdfast.node.server;

import io.holdfast.node.exec.Batch;
import io.holdfast.node.store.Prefetcher;
import io.holdfast.node.store.Store;
import java.util.Deque;
import java.util.List;
import java.util.stream.Stream;

/**
 * Parses the requests of the next few connections before any is served, and prefetches all their
 * keys together. A client with a shallow pipeline, or none, then shares the wait for memory with
 * the others.
 */
final class Lookahead {
  private static final int MOST_CONNECTIONS = 16;
  private static final int ENOUGH_KEYS = 48;

  private final Store store;
  private final List<Batch> batches = Stream.generate(Batch::new).limit(MOST_CONNECTIONS).toList();
  private final Prefetcher prefetcher = new Prefetcher();

  Lookahead(Store store) {
    this.store = store;
  }

  /** Returns how many connections it has looked at. They must be served before the next call. */
  int prepare(Deque<Connection> ready, int most) {
    int count = 0;
    for (Connection connection : ready) {
      connection.parseAhead(batches.get(count++), store, prefetcher);
      if (count == Math.min(most, MOST_CONNECTIONS) || prefetcher.size() >= ENOUGH_KEYS) {
        break;
      }
    }
    prefetcher.run(store);
    return count;
  }

  void close() {
    batches.forEach(Batch::close);
  }
}

package io.holdfast.chaos.sharding;

import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;

/** One client that writes a new key, reads it back, and goes on, whatever happens. */
final class Traffic implements AutoCloseable {
  private static final long PAUSE_MILLIS = 20;

  final StockClient client;
  final Map<String, String> acknowledged = new ConcurrentHashMap<>();
  final List<String> failures = new CopyOnWriteArrayList<>();
  final List<String> wrongReads = new CopyOnWriteArrayList<>();

  /** Successes since the last failure, or since it was zeroed. */
  final AtomicInteger streak = new AtomicInteger();

  private final Thread thread;
  private volatile boolean closed;

  Traffic(StockClient client) {
    this.client = client;
    this.thread = Thread.ofPlatform().name(client.name()).daemon().start(this::run);
  }

  private void run() {
    try {
      for (int i = 0; !closed; i++) {
        step(client.name().replace(' ', '-') + ":" + i, "value" + i);
        Thread.sleep(PAUSE_MILLIS);
      }
    } catch (InterruptedException _) {
      // It is closed.
    }
  }

  private void step(String key, String value) {
    try {
      client.set().accept(key, value);
      acknowledged.put(key, value);
      String read = client.get().apply(key);
      if (!value.equals(read)) {
        wrongReads.add(key + " read " + read);
      }
      streak.incrementAndGet();
    } catch (RuntimeException e) {
      failures.add(e.toString());
      streak.set(0);
    }
  }

  @Override
  public void close() {
    closed = true;
    thread.interrupt();
    client.close().run();
  }
}

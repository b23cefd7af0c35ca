package io.holdfast.chaos.clients;

import static io.holdfast.chaos.rig.LocalCluster.patiently;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;

/** One client that writes a new key, reads it back, and goes on, whatever happens. */
public final class Traffic implements AutoCloseable {
  private static final long PAUSE_MILLIS = 20;
  private static final long CLOSE_SECONDS = 10;

  /** So many keys in a row cannot all have missed a shard. */
  private static final int STREAK = 25;

  public final StockClient client;
  public final Map<String, String> acknowledged = new ConcurrentHashMap<>();
  public final List<String> failures = new CopyOnWriteArrayList<>();
  public final List<String> wrongReads = new CopyOnWriteArrayList<>();

  /** Successes since the last failure, or since it was zeroed. */
  private final AtomicInteger streak = new AtomicInteger();

  private final Thread thread;
  private volatile boolean stopping;

  public Traffic(StockClient client) {
    this.client = client;
    this.thread = Thread.ofPlatform().name(client.name()).daemon().start(this::run);
  }

  /** Waits until every client has had a run of successes, from now on. */
  public static void awaitProgress(List<Traffic> all) {
    all.forEach(each -> each.streak.set(0));
    for (Traffic each : all) {
      patiently()
          .untilAsserted(
              () ->
                  assertThat(each.streak.get())
                      .as(
                          "%s, after %s",
                          each.client.name(), each.failures.stream().distinct().limit(3).toList())
                      .isGreaterThanOrEqualTo(STREAK));
    }
  }

  /** Stops the clients' writing. Each must then read back all that was acknowledged to it. */
  public static void assertNothingWasLost(List<Traffic> all) throws InterruptedException {
    all.forEach(each -> each.stopping = true);
    for (Traffic each : all) {
      each.thread.join();
      assertThat(each.wrongReads).as(each.client.name()).isEmpty();
      each.acknowledged.forEach(
          (key, value) -> assertThat(each.client.get().apply(key)).as(key).isEqualTo(value));
    }
  }

  private void run() {
    try {
      for (int i = 0; !stopping; i++) {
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
    stopping = true;
    thread.interrupt();
    // Lettuce's close may never return if it meets a reconnection. That is no fault of the server.
    CompletableFuture.runAsync(client.close(), Thread.ofPlatform().daemon()::start)
        .completeOnTimeout(null, CLOSE_SECONDS, SECONDS)
        .join();
  }
}

package io.holdfast.client;

import static org.awaitility.Awaitility.await;

import io.holdfast.protocol.Address;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.function.IntFunction;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Timeout;

/** Closes what a test opened, newest first. */
@Timeout(60)
abstract class Fixture {
  final ExecutorService pool = Executors.newCachedThreadPool();
  private final Deque<AutoCloseable> opened = new ArrayDeque<>();

  final <T extends AutoCloseable> T open(T resource) {
    opened.push(resource);
    return resource;
  }

  HoldfastClient<String> connect(FakeServer server) {
    return connect(server.address());
  }

  HoldfastClient<String> connect(Address address) {
    return open(HoldfastClient.connect("holdfast://" + address));
  }

  /** Starts {@code count} threads, each given its number. */
  <T> List<Future<T>> inThreads(int count, IntFunction<T> job) {
    List<Future<T>> futures = new ArrayList<>();
    for (int i = 0; i < count; i++) {
      int number = i;
      futures.add(pool.submit(() -> job.apply(number)));
    }
    return futures;
  }

  static <T> List<T> results(List<Future<T>> futures) throws Exception {
    List<T> results = new ArrayList<>();
    for (Future<T> future : futures) {
      results.add(future.get());
    }
    return results;
  }

  static void until(Callable<Boolean> condition) {
    await().pollInterval(Duration.ofMillis(5)).atMost(Duration.ofSeconds(30)).until(condition);
  }

  /** Reads until blocking calls have been given their direct line. */
  static void openDirectLine(HoldfastClient<String> client, FakeServer node) {
    until(
        () -> {
          client.get("warm");
          return node.count("HF.HELLO") >= 2;
        });
    for (int i = 0; i < 20; i++) {
      client.get("warm");
    }
  }

  @AfterEach
  void closeAll() throws Exception {
    pool.shutdownNow();
    while (!opened.isEmpty()) {
      opened.pop().close();
    }
  }
}

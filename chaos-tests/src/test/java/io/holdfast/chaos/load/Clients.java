package io.holdfast.chaos.load;

import io.holdfast.client.ServerException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/** Threads that each repeat a job until they are stopped together. */
final class Clients implements AutoCloseable {
  /** What a client does, until it is done, its connection fails or the clients stop. */
  interface Job {
    void run() throws IOException, InterruptedException;
  }

  private final List<CompletableFuture<Void>> threads = new ArrayList<>();
  private volatile boolean running = true;

  boolean areRunning() {
    return running;
  }

  void repeat(Duration pause, Job job) {
    Runnable client =
        () -> {
          try {
            for (; running; Thread.sleep(pause)) {
              try {
                job.run();
              } catch (UncheckedIOException | ServerException _) {
                // The fault under test. What it means for the history has been recorded.
              }
            }
          } catch (IOException | InterruptedException e) {
            throw new IllegalStateException(e);
          }
        };
    threads.add(CompletableFuture.runAsync(client, Thread.ofPlatform().daemon()::start));
  }

  /** Tells every client to end, and does not wait for it. */
  void stop() {
    running = false;
  }

  /** Waits for every client to end, and throws what any of them did not expect. */
  @Override
  public void close() {
    stop();
    CompletableFuture.allOf(threads.toArray(CompletableFuture[]::new)).join();
  }
}

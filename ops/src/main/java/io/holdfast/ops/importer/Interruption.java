package io.holdfast.ops.importer;

import io.holdfast.ops.terminal.Signals;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;

/** The operator's request to end, by a signal or by interrupting the thread that waits here. */
final class Interruption {
  private final CompletableFuture<Boolean> request = Signals.stopRequest();

  /** Waits, and returns whether the request has come. */
  boolean await(Duration time) {
    try {
      if (!request.isDone()) {
        Thread.sleep(time);
      }
    } catch (InterruptedException e) {
      request.complete(true);
    }
    return request.isDone();
  }
}

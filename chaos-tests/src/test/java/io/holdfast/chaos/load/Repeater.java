package io.holdfast.chaos.load;

import static io.holdfast.chaos.rig.LocalCluster.patiently;

import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;

/** A thread that takes one step over and over. If a step throws, so does whoever waits for it. */
public final class Repeater implements AutoCloseable {
  private final AtomicInteger steps = new AtomicInteger();
  private final CompletableFuture<Void> ended;
  private volatile boolean running = true;

  public Repeater(Duration rest, Runnable step) {
    Runnable loop =
        () -> {
          while (running) {
            step.run();
            steps.incrementAndGet();
            LockSupport.parkNanos(rest.toNanos());
          }
        };
    ended = CompletableFuture.runAsync(loop, Thread.ofPlatform().daemon()::start);
  }

  /** Waits for the end of this many steps, of which the first may have begun already. */
  public void awaitSteps(int more) {
    int target = steps.get() + more;
    patiently().until(() -> steps.get() >= target || ended.isDone());
    if (ended.isDone()) {
      ended.join();
    }
  }

  /** Lets the current step end. */
  @Override
  public void close() {
    running = false;
    ended.join();
  }
}

package io.holdfast.node.lua;

import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;

/**
 * Interrupts a long script at a steady rate, from a thread that sleeps while no scripts run. One
 * that is shorter than a period is left alone.
 *
 * <p>Counting instructions would not do: one takes a nanosecond, and the next compares two huge
 * strings. A tick is lost while an error is being raised; the next makes up for it.
 */
final class Ticker implements AutoCloseable {
  private static final long PERIOD_NANOS = TimeUnit.MILLISECONDS.toNanos(5);

  private final Runnable tick;
  private final Thread thread;
  private volatile boolean running;
  private volatile boolean asleep;
  private volatile boolean started;
  private volatile boolean closed;

  Ticker(Runnable tick) {
    this.tick = tick;
    thread = Thread.ofPlatform().daemon().name("lua-ticker").unstarted(this::loop);
    thread.start();
  }

  void scriptStarted() {
    running = true;
    if (!started) {
      started = true;
    }
    if (asleep) {
      LockSupport.unpark(thread);
    }
  }

  void scriptEnded() {
    running = false;
  }

  /** No tick runs after this returns. */
  @Override
  public synchronized void close() {
    closed = true;
    LockSupport.unpark(thread);
  }

  private void loop() {
    while (!closed) {
      started = false;
      LockSupport.parkNanos(PERIOD_NANOS);
      if (!started) {
        tickIfRunning();
        sleepUnlessRunning();
      }
    }
  }

  private synchronized void tickIfRunning() {
    if (running && !closed) {
      tick.run();
    }
  }

  private void sleepUnlessRunning() {
    asleep = true;
    if (!running && !closed) {
      LockSupport.park();
    }
    asleep = false;
  }
}

package io.holdfast.node.lua;

import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;

/**
 * Interrupts a running script at a steady rate, from a thread that sleeps while no scripts run.
 *
 * <p>Counting instructions would not do: one takes a nanosecond, and the next compares two huge
 * strings. A tick can be lost in a race with the interpreter; the next makes up for it.
 */
final class Ticker implements AutoCloseable {
  private static final long PERIOD_NANOS = TimeUnit.MILLISECONDS.toNanos(5);

  private final Runnable tick;
  private final Thread thread;
  private volatile boolean running;
  private volatile boolean asleep;
  private volatile boolean used;
  private boolean closed;

  Ticker(Runnable tick) {
    this.tick = tick;
    thread = Thread.ofPlatform().daemon().name("lua-ticker").unstarted(this::loop);
    thread.start();
  }

  void scriptStarted() {
    running = true;
    if (!used) {
      used = true;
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
    do {
      used = false;
      LockSupport.parkNanos(PERIOD_NANOS);
      if (!used) {
        sleepUnlessRunning();
      }
    } while (tickUnlessClosed());
  }

  private void sleepUnlessRunning() {
    asleep = true;
    if (!running && !isClosed()) {
      LockSupport.park();
    }
    asleep = false;
  }

  private synchronized boolean isClosed() {
    return closed;
  }

  private synchronized boolean tickUnlessClosed() {
    if (running && !closed) {
      tick.run();
    }
    return !closed;
  }
}

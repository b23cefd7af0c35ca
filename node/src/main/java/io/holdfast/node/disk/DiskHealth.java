package io.holdfast.node.disk;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import io.holdfast.node.cluster.DiskEvent;
import io.holdfast.node.stats.InfoSections;
import io.holdfast.protocol.cluster.DiskFault;
import io.holdfast.protocol.cluster.DiskFault.Kind;
import java.io.IOException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Tells the state machine of the disk's faults, and watches its space and its flushes. */
final class DiskHealth {
  private static final Logger LOG = LoggerFactory.getLogger(DiskHealth.class);
  private static final long PERIOD = MILLISECONDS.toNanos(500);

  /** The reserve is left out of the start, which it would only slow. */
  private static final long RESERVE_DELAY = SECONDS.toNanos(2);

  private final DiskSpace space;
  private final ExecutorService thread = Storage.onDemand("disk-space");
  private final long startedAt = System.nanoTime();
  private CompletableFuture<Void> check = CompletableFuture.completedFuture(null);
  private long checkedAt = startedAt - PERIOD;
  private Consumer<DiskEvent> machine = _ -> {};
  private volatile @Nullable DiskFault fault;
  private long flushes;
  private long flushNanos;
  private long lastFlushNanos;

  DiskHealth(Disk disk) {
    this.space = new DiskSpace(disk);
  }

  /** Begins with any fault that there is already. */
  synchronized void reportTo(Consumer<DiskEvent> sink) {
    machine = sink;
    repeat();
  }

  synchronized void raise(DiskEvent event) {
    machine.accept(event);
  }

  @Nullable DiskFault fault() {
    return fault;
  }

  boolean has(Kind kind) {
    DiskFault current = fault;
    return current != null && current.kind() == kind;
  }

  synchronized void full(String cause) {
    if (fault == null) {
      fault = new DiskFault(Kind.FULL, cause);
      repeat();
    }
  }

  /** The log's writer has found no room, and gets the reserve. Call it on that thread. */
  void outOfSpace(IOException cause) {
    full(String.valueOf(cause.getMessage()));
    try {
      space.release();
    } catch (IOException e) {
      LOG.debug("Cannot give up the reserve", e);
    }
  }

  synchronized void failed(String cause) {
    fault = new DiskFault(Kind.FAILED, cause);
    repeat();
  }

  private void repeat() {
    DiskFault current = fault;
    if (current != null) {
      raise(new DiskEvent.Faulted(current));
    }
  }

  synchronized void recoveredFrom(Kind kind) {
    if (has(kind)) {
      fault = null;
      raise(new DiskEvent.Recovered());
    }
  }

  synchronized void flushed(long nanos) {
    flushes++;
    flushNanos += nanos;
    lastFlushNanos = nanos;
  }

  /** A full disk has room again once the log is being written and the reserve is back. */
  synchronized void review(long now, BooleanSupplier logHasRoom) {
    if (check.isDone() && now - checkedAt >= PERIOD) {
      checkedAt = now;
      boolean early = now - startedAt < RESERVE_DELAY;
      check = CompletableFuture.runAsync(() -> checkSpace(early, logHasRoom), thread);
    }
  }

  private void checkSpace(boolean early, BooleanSupplier logHasRoom) {
    try {
      space.measure();
      if ((!early || has(Kind.FULL)) && logHasRoom.getAsBoolean() && space.reserve()) {
        recoveredFrom(Kind.FULL);
      }
    } catch (IOException e) {
      LOG.debug("Cannot check the disk's space", e);
    }
  }

  /** The level is {@code memory}, and the files are gone. */
  void forget() throws IOException {
    space.release();
    recoveredFrom(Kind.FULL);
    recoveredFrom(Kind.FAILED);
  }

  synchronized void describe(InfoSections.Fields out) {
    if (space.free() >= 0) {
      out.put("disk_free_bytes", space.free());
      out.put("disk_used_bytes", space.used());
    }
    out.put("disk_flushes", flushes);
    out.put("disk_flush_usec", TimeUnit.NANOSECONDS.toMicros(flushNanos));
    out.put("disk_last_flush_usec", TimeUnit.NANOSECONDS.toMicros(lastFlushNanos));
  }

  void close() throws InterruptedException {
    thread.shutdown();
    thread.awaitTermination(1, SECONDS);
  }
}

package io.holdfast.node.control;

import io.holdfast.node.server.Worker;
import java.lang.management.ManagementFactory;
import java.util.List;
import java.util.concurrent.TimeUnit;

/**
 * Watches the workers from the control thread, to tell a busy node from a wedged one. A worker is
 * alive if it goes round, or if it is burning processor time on one job for less than a minute.
 */
final class WorkerWatchdog {
  private static final long LONGEST_JOB = TimeUnit.MINUTES.toNanos(1);

  /** Beyond this an idle worker would have gone round, so it is worth asking about its CPU. */
  private static final long QUIET = TimeUnit.MILLISECONDS.toNanos(120);

  private static final class Watch {
    final Worker worker;
    long rounds;
    long laps;
    long roundedAt = System.nanoTime();
    long cpuNanos;
    boolean moved;

    Watch(Worker worker) {
      this.worker = worker;
    }
  }

  private final List<Watch> watches;
  private long progress;
  private boolean busy;

  WorkerWatchdog(List<Worker> workers) {
    this.watches = workers.stream().map(Watch::new).toList();
  }

  void sample(long now) {
    busy = false;
    for (Watch watch : watches) {
      long laps = watch.worker.laps();
      busy |= laps == watch.laps && laps % 2 == 1;
      watch.laps = laps;
      watch.moved |= hasMoved(watch, now);
    }
    if (watches.stream().allMatch(watch -> watch.moved)) {
      progress++;
      watches.forEach(watch -> watch.moved = false);
    }
  }

  /** Rises whenever every worker has shown life. */
  long progress() {
    return progress;
  }

  /** Whether some worker has been on one job since the previous sample. */
  boolean isBusy() {
    return busy;
  }

  private static boolean hasMoved(Watch watch, long now) {
    long rounds = watch.worker.rounds();
    if (rounds != watch.rounds) {
      watch.rounds = rounds;
      watch.roundedAt = now;
      return true;
    }
    if (now - watch.roundedAt < QUIET || now - watch.roundedAt > LONGEST_JOB) {
      return false;
    }
    long before = watch.cpuNanos;
    watch.cpuNanos =
        ManagementFactory.getThreadMXBean().getThreadCpuTime(watch.worker.thread().threadId());
    return watch.cpuNanos != before;
  }
}

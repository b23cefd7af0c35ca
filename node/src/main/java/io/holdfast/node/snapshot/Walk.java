package io.holdfast.node.snapshot;

import io.holdfast.node.exec.Executor;
import io.holdfast.node.server.BackgroundTask;
import io.holdfast.node.server.Worker;
import io.holdfast.node.store.Keyspace;
import io.holdfast.node.store.Snapshot;
import java.util.concurrent.TimeUnit;

/**
 * Takes a snapshot through every partition, in short slices between a worker's other work. It goes
 * first to those in which a writer is waiting for a large value.
 */
final class Walk implements BackgroundTask {
  private static final long SHORTEST_SLICE = TimeUnit.MICROSECONDS.toNanos(50);
  private static final long LONGEST_SLICE = TimeUnit.MICROSECONDS.toNanos(500);

  /** Where a snapshot goes. */
  interface Target extends Snapshot.Sink {
    /** Whether to rest. The target wakes the worker when it wants more. */
    boolean hasEnough();

    /** Hears of each step that the walk has taken. */
    default void stepped() {}

    /** Nothing more will be saved: the walk is complete, or has been cancelled. */
    void end();
  }

  private final Worker worker;
  private final Target target;
  private final Snapshot snapshot;
  private int partition;
  private int lastAwaited;
  private long sliceEnded = System.nanoTime();
  private volatile boolean cancelled;

  /** The snapshot is of this moment, at which the caller holds every partition. */
  Walk(Worker worker, Keyspace keyspace, Target target) {
    this.worker = worker;
    this.target = target;
    this.snapshot = keyspace.databases().snapshot(target);
  }

  void start() {
    worker.engine().store().snapshotRuns(true);
    worker.add(this);
  }

  /** Whether a change to some large value is waiting for the walk. */
  boolean isAwaited() {
    return snapshot.awaitedPartitions() != 0;
  }

  void cancel() {
    cancelled = true;
    worker.wake();
  }

  @Override
  public Next run(Executor executor) {
    if (partition == executor.engine().store().partitions()) {
      worker.remove(this);
      worker.engine().store().snapshotRuns(false);
      target.end();
      return Next.NOW;
    }
    if (!cancelled && target.hasEnough()) {
      return Next.IDLE;
    }
    int chosen = choosePartition();
    boolean ran = executor.withLocks(locks -> locks.wantPartition(chosen), () -> slice(chosen));
    sliceEnded = System.nanoTime();
    return ran ? Next.NOW : Next.SOON;
  }

  /**
   * Awaited partitions take turns, so that a huge value does not hold up a smaller one's writer.
   */
  private int choosePartition() {
    long awaited = snapshot.awaitedPartitions();
    if (cancelled || awaited == 0) {
      return partition;
    }
    long later = awaited & (-2L << lastAwaited);
    lastAwaited = Long.numberOfTrailingZeros(later != 0 ? later : awaited);
    return lastAwaited;
  }

  /** Takes as long as the other work did, since a write needs several short rounds to commit. */
  private void slice(int chosen) {
    if (cancelled) {
      snapshot.abandon(chosen);
    }
    long now = System.nanoTime();
    long deadline = now + Math.clamp(now - sliceEnded, SHORTEST_SLICE, LONGEST_SLICE);
    while (snapshot.step(chosen)) {
      target.stepped();
      if (target.hasEnough() || System.nanoTime() - deadline > 0) {
        return;
      }
    }
    if (chosen == partition) {
      partition++;
    }
  }
}

package io.holdfast.node.snapshot;

import io.holdfast.node.command.Executor;
import io.holdfast.node.server.Chore;
import io.holdfast.node.server.Worker;
import io.holdfast.node.store.Keyspace;
import io.holdfast.node.store.Snapshot;
import java.util.concurrent.TimeUnit;

/** Takes a snapshot through every partition, in short slices between a worker's other work. */
final class Walk implements Chore {
  private static final long SLICE = TimeUnit.MICROSECONDS.toNanos(500);

  /** Where a snapshot goes. */
  interface Target extends Snapshot.Sink {
    /** Whether to rest. The target wakes the worker when it wants more. */
    boolean hasEnough();

    /** Nothing more will be saved: the walk is complete, or has been cancelled. */
    void end();
  }

  private final Worker worker;
  private final Target target;
  private final Snapshot snapshot;
  private int partition;
  private volatile boolean cancelled;

  /** The snapshot is of this moment, at which the caller holds every partition. */
  Walk(Worker worker, Keyspace keyspace, Target target) {
    this.worker = worker;
    this.target = target;
    this.snapshot = keyspace.databases().snapshot(target);
  }

  void start() {
    worker.add(this);
  }

  void cancel() {
    cancelled = true;
    worker.wake();
  }

  @Override
  public Next run(Executor executor) {
    if (partition == executor.engine().store().partitions()) {
      worker.remove(this);
      target.end();
      return Next.NOW;
    }
    if (!cancelled && target.hasEnough()) {
      return Next.IDLE;
    }
    boolean ran = executor.withLocks(locks -> locks.wantPartition(partition), this::slice);
    return ran ? Next.NOW : Next.SOON;
  }

  private void slice() {
    if (cancelled) {
      snapshot.abandon(partition++);
      return;
    }
    long deadline = System.nanoTime() + SLICE;
    while (snapshot.step(partition)) {
      if (target.hasEnough() || System.nanoTime() - deadline > 0) {
        return;
      }
    }
    partition++;
  }
}

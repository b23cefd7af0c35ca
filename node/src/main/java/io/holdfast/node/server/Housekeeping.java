package io.holdfast.node.server;

import io.holdfast.node.cluster.ServingState;
import io.holdfast.node.exec.Executor;
import java.util.concurrent.TimeUnit;

/**
 * Expiry, freeing and compaction in the background, for one worker's share of the partitions. It
 * goes in slices of half a millisecond, and takes a quarter of the time if clients want the rest.
 */
final class Housekeeping implements BackgroundTask {
  private static final long SLICE = TimeUnit.MICROSECONDS.toNanos(500);

  private final Worker worker;
  private final int first;
  private final int stride;
  private int partition = Integer.MAX_VALUE;
  private boolean unfinished;
  private boolean again;
  private long restUntil;

  Housekeeping(Worker worker, int first, int stride) {
    this.worker = worker;
    this.first = first;
    this.stride = stride;
  }

  /** Starts a round, unless one is under way. */
  void start() {
    if (partition >= worker.engine().store().partitions()) {
      partition = first;
    }
  }

  /** An expiry that cannot commit would hold up the reads that wait for the whole log. */
  private static boolean takesNoDeletes(Executor executor) {
    ServingState.WriteBan ban = executor.engine().admission().servingState().writeBan();
    return ban != null && !ban.sparesDeletes();
  }

  @Override
  public Next run(Executor executor) {
    int partitions = executor.engine().store().partitions();
    if (partition >= partitions || takesNoDeletes(executor)) {
      return Next.IDLE;
    }
    long now = System.nanoTime();
    if (executor.engine().log().isBehind() || (worker.servedClients() && now - restUntil < 0)) {
      return Next.SOON;
    }
    boolean ran =
        executor.withLocks(
            locks -> locks.wantPartition(partition),
            () -> unfinished = executor.keyspace().reclaimer().tidy(partition, now + SLICE));
    if (!ran) {
      return Next.SOON;
    }
    restUntil = now + 4 * (System.nanoTime() - now);
    again |= unfinished;
    partition += stride;
    if (partition >= partitions && again) {
      partition = first;
      again = false;
    }
    return Next.NOW;
  }
}

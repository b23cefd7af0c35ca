package io.holdfast.node.store;

import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicIntegerArray;
import org.jspecify.annotations.Nullable;

/**
 * A lock that is only ever tried. A thread that fails comes back within a millisecond or so, and
 * would never win against one that runs long commands back to back. So once it has been failing for
 * a while, the others stand aside for as long as it keeps trying.
 */
final class PartitionLock {
  private static final long PATIENCE = TimeUnit.MILLISECONDS.toNanos(2);

  /** A waiter that has not tried for this long has lost interest, or is busy itself. */
  private static final long ATTENTION = TimeUnit.MILLISECONDS.toNanos(10);

  /** The lock word sits in the middle of its array, alone on its cache line. */
  private static final int WORD = 16;

  private record Waiter(Thread thread, long since, long triedAt) {}

  private final AtomicIntegerArray words = new AtomicIntegerArray(2 * WORD);

  /** With one thread, the lock only keeps others out while a long command breathes. */
  private final boolean shared;

  private boolean heldAlone;
  private volatile @Nullable Waiter waiter;

  PartitionLock(boolean shared) {
    this.shared = shared;
  }

  boolean tryLock() {
    if (!shared) {
      boolean free = !heldAlone;
      heldAlone = true;
      return free;
    }
    return words.getOpaque(WORD) == 0
        && (waiter == null || isMyTurn())
        && words.compareAndSet(WORD, 0, 1);
  }

  void unlock() {
    if (shared) {
      words.setRelease(WORD, 0);
    } else {
      heldAlone = false;
    }
  }

  /** Says that this thread has given up for now, and will be back. */
  void willRetry() {
    long now = System.nanoTime();
    Waiter known = waiter;
    if (known == null || now - known.triedAt() > ATTENTION) {
      waiter = new Waiter(Thread.currentThread(), now, now);
    } else if (known.thread().equals(Thread.currentThread())) {
      waiter = new Waiter(known.thread(), known.since(), now);
    }
  }

  private boolean isMyTurn() {
    Waiter known = waiter;
    long now = System.nanoTime();
    if (known == null
        || known.thread().equals(Thread.currentThread())
        || now - known.triedAt() > ATTENTION) {
      waiter = null;
      return true;
    }
    return now - known.since() < PATIENCE;
  }
}

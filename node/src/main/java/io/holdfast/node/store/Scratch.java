package io.holdfast.node.store;

import io.holdfast.node.memory.PagePool;
import java.util.function.Consumer;

/**
 * Counts one command's working memory against {@code maxmemory}, beyond a small allowance.
 *
 * <p>A command learns how much it needs only as it goes, and then it holds addresses that making
 * room would spoil. So when free memory runs out, its job is abandoned, room is made for twice as
 * much, and it starts again. All the tries together cost under three times the last.
 */
public final class Scratch {
  private static final long ALLOWANCE = 8 << 20;
  private static final long STEP = 256 << 10;

  /** One command may evict this part of {@code maxmemory} at most, and is refused beyond it. */
  private static final int LARGEST_SHARE = 4;

  private static final class Shortage extends RuntimeException {
    private static final long serialVersionUID = 1;

    Shortage() {
      super(null, null, false, false);
    }
  }

  private final Keyspace keyspace;
  private final PagePool pool;
  private final long most;
  private long taken;
  private long charged;

  private Scratch(Keyspace keyspace) {
    this.keyspace = keyspace;
    this.pool = keyspace.store.pool();
    long limit = keyspace.store.effectiveLimit();
    this.most = Math.max(0, limit - pool.used()) + limit / LARGEST_SHARE;
  }

  /**
   * Runs a job, perhaps several times. It must change nothing before its last {@link #take}.
   *
   * @param breath lets the thread serve others while room is being made
   * @throws StoreException if the job's memory cannot fit
   */
  public static void lend(Keyspace keyspace, Runnable breath, Consumer<Scratch> job) {
    Scratch scratch = new Scratch(keyspace);
    try {
      while (!scratch.suffices(job)) {
        scratch.grow(breath);
      }
    } finally {
      scratch.charge(-scratch.charged);
    }
  }

  /** Comes before each use of more memory. Nothing in the store moves. */
  public void take(long bytes) {
    taken += bytes;
    // A replica must follow its log, cannot evict, and would only make its master evict in vain.
    if (taken > ALLOWANCE + charged && keyspace.removesKeys()) {
      long more = taken - ALLOWANCE - charged + STEP;
      if (pool.used() + more > keyspace.store.effectiveLimit()) {
        throw new Shortage();
      }
      charge(more);
    }
  }

  private boolean suffices(Consumer<Scratch> job) {
    taken = 0;
    try {
      job.accept(this);
      return true;
    } catch (Shortage e) {
      return false;
    }
  }

  private void grow(Runnable breath) {
    if (taken - ALLOWANCE > most) {
      throw new StoreException(StoreException.Reason.OUT_OF_MEMORY);
    }
    long wanted = Math.min(most, Math.max(taken, 2 * (ALLOWANCE + charged)) - ALLOWANCE);
    while (charged < wanted) {
      keyspace.reserve(STEP);
      charge(STEP);
      breath.run();
    }
  }

  private void charge(long bytes) {
    if (bytes != 0) {
      pool.charge(bytes);
      charged += bytes;
    }
  }
}

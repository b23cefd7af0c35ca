package io.holdfast.node.server;

import io.holdfast.node.store.Store;
import java.util.LinkedHashSet;
import java.util.SequencedSet;

/**
 * The memory of large requests on their way in, or on to another node. What such a request will do
 * is not known until it is whole, so it should cost no key and be refused by no full store.
 *
 * <p>It is lent, in this order: memory that the store is not using; a shared allowance outside
 * {@code maxmemory}; and, for the first in line alone, a reserve and then whatever eviction can
 * find. The others in line wait. Since one request can always finish, they cannot deadlock.
 *
 * <p>A link from another node carries many clients' requests, so it does not stand in line.
 */
public final class Uploads {
  /** A request up to this long is always taken, however full the store is. */
  static final long RESERVE = 32 << 20;

  static final long SHARED = 16 << 20;

  /**
   * Unused memory is lent up to this part of the store, and only while as much stays free: writes
   * would evict to replace it.
   */
  private static final int LARGEST_SHARE = 8;

  private final Store store;
  private final Runnable wake;
  private final SequencedSet<Loan> line = new LinkedHashSet<>();
  private long allUnused;
  private long allOutside;

  /** {@code wake} has those that wait ask again. */
  Uploads(Store store, Runnable wake) {
    this.store = store;
    this.wake = wake;
  }

  /**
   * Counts the copy of a request that is being forwarded, until the result is run. New uploads wait
   * while such copies have used up the allowance.
   */
  public Runnable hold(long bytes) {
    Loan loan = new Loan();
    loan.lend(bytes, false);
    long rest = bytes - loan.total();
    store.pool().charge(rest);
    loan.addMade(rest);
    return loan::repay;
  }

  /** What one request has been lent. One thread uses it. */
  final class Loan {
    private long unused;
    private long outside;
    private long made;
    private boolean inLine;

    long total() {
      return inStore() + outside;
    }

    boolean isEmpty() {
      return total() == 0 && !inLine;
    }

    /** The part that is counted against {@code maxmemory}. */
    long inStore() {
      return unused + made;
    }

    /**
     * Lends what it can of these bytes without evicting. The rest is for the caller to make room
     * for.
     *
     * @return false if the request must wait instead
     */
    boolean lend(long bytes, boolean mayWait) {
      synchronized (Uploads.this) {
        long share = store.effectiveLimit() / LARGEST_SHARE;
        if (allUnused + bytes <= share && store.freeBytes() - bytes >= share) {
          store.pool().charge(bytes);
          unused += bytes;
          allUnused += bytes;
          return true;
        }
        if (mayWait && allOutside + bytes > SHARED && !takeTurn()) {
          return false;
        }
        long part = Math.min(bytes, RESERVE - outside);
        outside += part;
        allOutside += part;
        return true;
      }
    }

    private boolean takeTurn() {
      line.add(this);
      inLine = true;
      return equals(line.getFirst()) && allOutside - outside <= SHARED;
    }

    /** Adds room that the caller has made, and charged to the pool. */
    void addMade(long bytes) {
      made += bytes;
    }

    /** Whether another request is in line for what this one has. */
    boolean isWanted() {
      if (outside == 0 && !inLine) {
        return false;
      }
      synchronized (Uploads.this) {
        return line.size() > (inLine ? 1 : 0);
      }
    }

    /** Gives back the turn, and all but the part that is counted against {@code maxmemory}. */
    void stepAside() {
      if (unused == 0 && outside == 0 && !inLine) {
        return;
      }
      boolean wanted;
      synchronized (Uploads.this) {
        allUnused -= unused;
        allOutside -= outside;
        line.remove(this);
        wanted = !line.isEmpty();
      }
      made += unused;
      unused = outside = 0;
      inLine = false;
      if (wanted) {
        wake.run();
      }
    }

    void repay() {
      stepAside();
      if (made != 0) {
        store.pool().charge(-made);
        made = 0;
      }
    }
  }
}

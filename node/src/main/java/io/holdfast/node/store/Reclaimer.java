package io.holdfast.node.store;

import io.holdfast.node.memory.Mem;
import io.holdfast.node.memory.PagePool;
import io.holdfast.node.memory.Span;
import io.holdfast.node.memory.SpanDeadlines;
import io.holdfast.node.store.Keyspace.Loss;

/**
 * Frees memory in short steps, cheapest loss first: what was already deleted, then expired items,
 * then the gaps between chunks, and only then live items.
 *
 * <p>Items move and vanish only here, and this runs only between commands or when a command asks.
 * That is what lets a command work on plain addresses.
 */
public final class Reclaimer {
  /** The outcome of {@link #makeRoom}. */
  public enum Room {
    MADE,
    /** What could be freed is in partitions that others hold. */
    CONTENDED,
    /** The deadline came first. */
    UNFINISHED,
    FULL
  }

  /** What a size class takes from the pool when it runs out. */
  private static final int SPAN = 32 << 10;

  /** Enough to find a free chunk of a common size, which is worth more than the time it takes. */
  private static final int UNTIMED_STEPS = 8;

  /** When to look again at an expired item that may not go yet. */
  static final long PINNED_MILLIS = 1000;

  /** A span can hold two thousand items that expire, which is too many for one step. */
  private static final int MOST_EXPIRED = 128;

  private final Keyspace keyspace;
  private final Store store;
  private final PagePool pool;
  private final Locks locks;
  private final Evictor evictor;
  private final Items doomed = new Items();

  Reclaimer(Keyspace keyspace, Store store, Locks locks) {
    this.keyspace = keyspace;
    this.store = store;
    this.pool = store.pool();
    this.locks = locks;
    this.evictor = new Evictor(keyspace, locks, this::freeWithoutLoss);
  }

  /** Frees memory until {@code bytes} more would fit. The caller holds at least one partition. */
  public Room makeRoom(long bytes) {
    long limit = store.effectiveLimit();
    return hasRoom(bytes, limit)
        ? Room.MADE
        : free(bytes, limit, System.nanoTime() + Long.MAX_VALUE);
  }

  /** The same, but stops after the first step that ends past the deadline. */
  public Room makeRoom(long bytes, long deadlineNanos) {
    long limit = store.effectiveLimit();
    return hasRoom(bytes, limit) ? Room.MADE : free(bytes, limit, deadlineNanos);
  }

  private boolean hasRoom(long bytes, long limit) {
    return pool.used() + bytes + SPAN <= limit;
  }

  private Room free(long bytes, long limit, long deadlineNanos) {
    if (bytes > store.largestWrite()) {
      return Room.FULL;
    }
    Partition home = store.partitions[locks.first()];
    for (boolean first = true; pool.used() + bytes > limit; first = false) {
      if (!first && isPast(deadlineNanos)) {
        return Room.UNFINISHED;
      }
      Room room = evictor.step(home, bytes > SPAN);
      if (room != Room.MADE) {
        return room;
      }
    }
    for (int step = 0; home.slabs.isStarved() && pool.used() + SPAN > limit; step++) {
      if ((step >= UNTIMED_STEPS && isPast(deadlineNanos))
          || evictor.step(home, false) != Room.MADE) {
        break;
      }
    }
    return Room.MADE;
  }

  /**
   * Does background work on one partition, which the caller holds, until the deadline.
   *
   * @return true if work remains
   */
  public boolean tidy(int number, long deadlineNanos) {
    Partition partition = store.partitions[number];
    if (pool.used() < store.effectiveLimit() / 2) {
      partition.ghosts.fit(0);
    }
    while (tidyStep(partition)) {
      if (isPast(deadlineNanos)) {
        return true;
      }
    }
    return false;
  }

  private static boolean isPast(long deadlineNanos) {
    return System.nanoTime() - deadlineNanos > 0;
  }

  private boolean tidyStep(Partition partition) {
    return freeWithoutLoss(partition)
        || sweepMovingKeys(partition)
        || (pool.used() > store.effectiveLimit() && evictor.step(partition, true) == Room.MADE);
  }

  private boolean sweepMovingKeys(Partition partition) {
    return store.movingKeys.areLeftOver()
        && keyspace.removesKeys()
        && store.movingKeys.sweepStep(keyspace, partition, doomed);
  }

  private boolean freeWithoutLoss(Partition partition) {
    return partition.heap.sweep()
        || drainFlushed(partition)
        || expire(partition)
        || keyspace.elementExpiry.step(partition)
        || partition.slabs.compact(partition)
        || partition.heap.compactAnnex()
        || shrinkIndex(partition);
  }

  private boolean drainFlushed(Partition partition) {
    if (partition.retired.isEmpty()) {
      return false;
    }
    Index index = partition.retired.getLast();
    if (index.buckets() == 0) {
      partition.retired.removeLast();
      return true;
    }
    Snapshot.beforeLoss(index);
    if (index.snapshots.length == 0) {
      index.takeLastBucket(doomed);
      doomed.prefetch();
      for (int i = 0; i < doomed.size(); i++) {
        partition.free(index, doomed.get(i));
      }
    }
    return true;
  }

  private static boolean shrinkIndex(Partition partition) {
    for (Index index : partition.indexes) {
      if (index.shrink()) {
        partition.layout++;
        return true;
      }
    }
    return false;
  }

  /** Sweeps the span that is most overdue, or some of it. */
  private boolean expire(Partition partition) {
    SpanDeadlines deadlines = partition.slabs.deadlines();
    if (!keyspace.removesExpired() || !deadlines.isDue(keyspace.now())) {
      return false;
    }
    long span = deadlines.get(0);
    long deadline = Long.MAX_VALUE;
    doomed.clear();
    for (long chunk = Span.firstChunk(span); chunk != 0; chunk = Span.nextChunk(span, chunk)) {
      if (Item.isItem(chunk) && Item.has(chunk, Item.EXPIRES)) {
        if (Item.expiry(chunk) >= keyspace.now()) {
          deadline = Math.min(deadline, Math.min(Item.expiry(chunk), Long.MAX_VALUE - 1));
        } else if (store.movingKeys.pins(chunk) || Snapshot.defers(partition, chunk)) {
          deadline = Math.min(deadline, keyspace.now() + PINNED_MILLIS);
        } else if (doomed.size() < MOST_EXPIRED) {
          doomed.add(chunk);
        } else {
          deadline = Span.deadline(span);
          break;
        }
      }
    }
    deadlines.set(span, deadline);
    for (int i = 0; i < doomed.size(); i++) {
      doomed.touched += Mem.getByte(partition.indexes[0].guessBucket(Item.hash(doomed.get(i))));
    }
    for (int i = 0; i < doomed.size(); i++) {
      long item = doomed.get(i);
      long hash = Item.hash(item);
      keyspace.lose(partition, partition.indexOf(hash, item), hash, item, Loss.EXPIRED);
    }
    return true;
  }
}

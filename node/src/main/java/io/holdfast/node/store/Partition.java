package io.holdfast.node.store;

import io.holdfast.node.memory.BlockHeap;
import io.holdfast.node.memory.Mem;
import io.holdfast.node.memory.PagePool;
import io.holdfast.node.memory.Slabs;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** A share of the keys, chosen by hash, with its own lock, indexes and allocator. */
final class Partition implements Slabs.Mover {
  private static final int CHANGE_SLOTS = 1 << 12;

  final int number;
  final PartitionLock lock;
  private final PagePool pool;
  final Slabs slabs;
  final BlockHeap heap;
  final ItemWriter writer;
  final Recency recency;
  final Ghosts ghosts;
  final Index[] indexes = new Index[Store.DATABASES];

  /** Flushed indexes, whose items are yet to be freed. */
  final List<Index> retired = new ArrayList<>();

  /** Changes whenever an item or a slot may have moved. */
  long layout;

  /** Where eviction looks next. */
  long hand;

  /**
   * The log offset of the latest change, by key hash rather than by item: a deleted key leaves no
   * item, yet a miss on it must wait for the deletion to commit.
   */
  private final long[] changedAt = new long[CHANGE_SLOTS];

  private long allChangedAt;

  Partition(int number, PagePool pool, Epochs epochs, boolean shared) {
    this.lock = new PartitionLock(shared);
    this.number = number;
    this.pool = pool;
    this.slabs = new Slabs(pool);
    this.heap = new BlockHeap(slabs);
    this.recency = new Recency(heap, epochs);
    this.ghosts = new Ghosts(slabs);
    this.writer = new ItemWriter(this, slabs);
    for (int db = 0; db < indexes.length; db++) {
      indexes[db] = new Index(pool, slabs, db);
    }
  }

  long changedAt(long hash) {
    return Math.max(allChangedAt, changedAt[changeSlot(hash)]);
  }

  void setChangedAt(long hash, long offset) {
    changedAt[changeSlot(hash)] = offset;
  }

  void setAllChangedAt(long offset) {
    allChangedAt = offset;
  }

  void forgetChanges() {
    allChangedAt = 0;
    Arrays.fill(changedAt, 0);
  }

  private static int changeSlot(long hash) {
    return (int) (hash >>> 40) & (CHANGE_SLOTS - 1);
  }

  long size() {
    long size = 0;
    for (Index index : indexes) {
      size += index.size();
    }
    return size;
  }

  /** How many keys the policy may evict. Without the lock, this is a close guess. */
  long evictable(EvictionPolicy policy) {
    if (policy.evictsAnyKey()) {
      return size();
    }
    long expiring = 0;
    for (Index index : indexes) {
      expiring += index.expiring;
    }
    return policy == EvictionPolicy.NOEVICTION ? 0 : expiring;
  }

  /** Whether deleted or expired values are waiting to be freed. A guess, for it takes no lock. */
  boolean hasGarbage(long now) {
    return !retired.isEmpty()
        || heap.hasDiscarded()
        || slabs.deadlines().isDue(now)
        || slabs.elementDeadlines().isDue(now);
  }

  /** Empties a database at once. Its items are freed later. */
  void flush(int db) {
    Index old = indexes[db];
    if (old.buckets() > 0) {
      indexes[db] = new Index(pool, slabs, db);
      old.db = Index.RETIRED;
      retired.add(old);
      layout++;
    }
  }

  void swap(int a, int b) {
    Index first = indexes[a];
    indexes[a] = indexes[b];
    indexes[b] = first;
    indexes[a].db = a;
    indexes[b].db = b;
    layout++;
  }

  /** Takes an item out of its index and frees it, after any snapshot that needs it has seen it. */
  void remove(Index index, long hash, long item) {
    Snapshot.beforeChange(index, hash);
    index.remove(hash, slotOf(index, hash, item));
    free(index, item);
  }

  /** Frees an item that no slot refers to any longer. */
  void free(Index index, long item) {
    if (Item.has(item, Item.EXTERNAL) && Item.blocksNumber(item) != 0) {
      heap.discard(Item.blocksNumber(item));
    }
    if (Item.has(item, Item.EXPIRES)) {
      index.expiring--;
    }
    if (Item.elementExpiry(item) != 0) {
      index.withExpiringElements--;
    }
    slabs.free(item);
    layout++;
  }

  /** An item does not say which database it is in: nearly always, only one has any. */
  Index indexOf(long hash, long item) {
    for (int i = 0; ; i++) {
      Index index = anyIndex(i);
      if (slotOf(index, hash, item) != 0) {
        return index;
      }
    }
  }

  @Override
  public void moved(long from, long to) {
    layout++;
    if (Item.isItem(to)) {
      long hash = Item.hash(to);
      Index index = indexOf(hash, from);
      index.replace(slotOf(index, hash, from), to);
      if (Item.has(to, Item.EXPIRES)) {
        slabs.expiresAt(to, Item.expiry(to));
      }
      if (Item.elementExpiry(to) != 0) {
        slabs.elementsExpireAt(to, Item.elementExpiry(to));
      }
    } else if (Mem.getByte(to) == BlockHeap.CHUNK_MARK) {
      heap.moved(to);
    } else {
      long hash = Item.hash(pool.address(Mem.getInt(Overflow.slot(to, 0))));
      int i = 0;
      while (!anyIndex(i).overflowMoved(hash, from, to)) {
        i++;
      }
    }
  }

  private Index anyIndex(int i) {
    return i < indexes.length ? indexes[i] : retired.get(i - indexes.length);
  }

  private static long slotOf(Index index, long hash, long item) {
    long slot = index.find(hash, Item.key(item), Item.keyLength(item));
    return slot != 0 && index.item(slot) == item ? slot : 0;
  }
}

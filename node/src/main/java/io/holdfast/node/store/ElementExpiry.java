package io.holdfast.node.store;

import io.holdfast.node.memory.Buffer;
import io.holdfast.node.memory.Span;
import io.holdfast.node.memory.SpanDeadlines;

/**
 * Finds the values that have elements past their time, such as a hash's fields, and has the
 * listener remove those. As with keys, a value is found when a command opens it, or else through a
 * deadline of its item's span.
 */
final class ElementExpiry {
  /** A step ends after this many elements, or values with none to remove. */
  private static final int WORK_PER_STEP = 256;

  private final Keyspace keyspace;
  private final Entry entry;
  private final Items due = new Items();

  ElementExpiry(Keyspace keyspace) {
    this.keyspace = keyspace;
    this.entry = new Entry(keyspace);
  }

  /** Works on the span that is most overdue. Returns false if none is. */
  boolean step(Partition partition) {
    SpanDeadlines deadlines = partition.slabs.elementDeadlines();
    if (!keyspace.removesExpired() || !deadlines.isDue(keyspace.now())) {
      return false;
    }
    long span = deadlines.get(0);
    long deadline = Long.MAX_VALUE;
    due.clear();
    for (long chunk = Span.firstChunk(span); chunk != 0; chunk = Span.nextChunk(span, chunk)) {
      if (Item.isItem(chunk) && Item.hasDueElements(chunk, keyspace.now())) {
        due.add(chunk);
      } else if (Item.isItem(chunk) && Item.elementExpiry(chunk) != 0) {
        deadline = Math.min(deadline, Item.elementExpiry(chunk));
      }
    }
    deadlines.set(span, deadline);
    for (int i = 0, work = 0; i < due.size(); i++) {
      long item = due.get(i);
      if (work >= WORK_PER_STEP) {
        partition.slabs.elementsExpireAt(item, Item.elementExpiry(item));
      } else {
        work += Math.max(1, sweep(partition, item));
      }
    }
    return true;
  }

  /** Removes some of an item's elements, unless they must stay for now. Returns how many. */
  int expire(Partition partition, Index index, long hash, long item) {
    if (keyspace.store.movingKeys.pins(item) || Snapshot.defers(partition, item)) {
      partition.slabs.elementsExpireAt(item, keyspace.now() + Reclaimer.PINNED_MILLIS);
      return 0;
    }
    Snapshot.beforeChange(index, hash);
    try (Buffer key = new Buffer()) { // The item may move, or go.
      key.ensure(1);
      key.append(Item.key(item), Item.keyLength(item));
      entry.find(partition, index, key.address(), (int) key.size(), hash);
      return keyspace.loseElements(partition, entry);
    }
  }

  private int sweep(Partition partition, long item) {
    long hash = Item.hash(item);
    Index index = partition.indexOf(hash, item);
    if (index.db == Index.RETIRED) {
      return 0;
    }
    if (keyspace.isOpen(item)) { // A command is making room, and counts on its keys.
      partition.slabs.elementsExpireAt(item, keyspace.now());
      return 0;
    }
    return expire(partition, index, hash, item);
  }
}

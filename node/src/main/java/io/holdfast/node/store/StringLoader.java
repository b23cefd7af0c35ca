package io.holdfast.node.store;

import io.holdfast.node.memory.Hash;
import io.holdfast.node.memory.Mem;

/**
 * Puts the strings of a {@link StringRun} straight into the store. A node runs this when it has
 * just started, so it is kept short for the compiler's sake as much as for the processor's.
 *
 * <p>It logs nothing and tells no observer: no client can be using keys that are still arriving.
 */
public final class StringLoader {
  private static final int BATCH = 64;

  private final Store store;
  private final Prefetcher prefetcher = new Prefetcher();
  private final long[] starts = new long[BATCH];
  private final long[] hashes = new long[BATCH];
  private int count;

  public StringLoader(Store store) {
    this.store = store;
  }

  /**
   * Loads the run between two addresses. The caller holds every partition.
   *
   * @return false if it is malformed, and then only some of it may have been loaded
   */
  public boolean load(Keyspace keyspace, int db, long start, long end) {
    for (long at = start; at < end; ) {
      at = readBatch(db, at, end);
      prefetcher.run(store);
      if (count == 0) {
        return false;
      }
      int moving = 0;
      for (int i = 0; i < count; i++) {
        moving += store.movingKeys.counts(put(keyspace, db, starts[i], hashes[i])) ? 1 : 0;
      }
      // Not one by one: an atomic addition waits for every copy before it to reach the cache.
      store.movingKeys.addToCount(db, moving);
      keyspace.countChanges(count);
    }
    return true;
  }

  /** Stops short of a string that is malformed. */
  private long readBatch(int db, long start, long end) {
    long at = start;
    for (count = 0; count < BATCH && end - at >= StringRun.HEADER_BYTES; count++) {
      int header = Mem.getInt(at);
      if (StringRun.size(header) > end - at
          || StringRun.valueLength(header) > Entry.LONGEST_PACKED_STRING) {
        break;
      }
      starts[count] = at;
      hashes[count] = Hash.of(at + StringRun.keyOffset(header), StringRun.keyLength(header));
      prefetcher.add(store, db, hashes[count], 0);
      at += StringRun.size(header);
    }
    return at;
  }

  /** Returns the new item. */
  private long put(Keyspace keyspace, int db, long at, long hash) {
    int header = Mem.getInt(at);
    long key = at + StringRun.keyOffset(header);
    int keyLength = StringRun.keyLength(header);
    int valueLength = StringRun.valueLength(header);
    Partition partition = store.partitions[store.partitionOf(hash)];
    Index index = partition.indexes[db];
    Snapshot.beforeChange(index, hash);
    long slot = index.find(hash, key, keyLength);
    if (slot != 0) {
      store.movingKeys.note(index, index.item(slot), -1);
      partition.remove(index, hash, index.item(slot));
    }
    boolean attributed = (header & StringRun.ATTRIBUTED) != 0;
    partition.writer.describe(
        Item.shapeOf(Type.STRING),
        keyLength,
        valueLength,
        (header & StringRun.EXPIRES) != 0 ? Mem.getLong(at + StringRun.HEADER_BYTES) : Entry.NEVER,
        attributed ? Mem.getInt(key - StringRun.ATTRIBUTE_BYTES) : 0,
        attributed ? Mem.getLong(key - Long.BYTES) : 0);
    long item = partition.writer.insert(index, hash, key, valueLength, keyspace);
    Mem.copy(key + keyLength, Item.value(item), valueLength);
    return item;
  }
}

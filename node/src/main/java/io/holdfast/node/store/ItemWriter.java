package io.holdfast.node.store;

import io.holdfast.node.memory.Mem;
import io.holdfast.node.memory.Shadow;
import io.holdfast.node.memory.Slabs;

/** Writes one partition's items: {@link #describe} one, then insert it or rewrite another as it. */
final class ItemWriter {
  private final Partition partition;
  private final Slabs slabs;

  private int shape;
  private int keyLength;
  private int valueLength;
  private int size;
  private long expiry;
  private int tag;
  private long word;

  ItemWriter(Partition partition, Slabs slabs) {
    this.partition = partition;
    this.slabs = slabs;
  }

  /**
   * Of {@code base}, only the type and whether it is external count. The item is extended unless
   * {@code tag} and {@code word} are both 0.
   */
  void describe(int base, int keyLength, int valueLength, long expiry, int tag, long word) {
    if (valueLength > Item.LONGEST_INLINE) {
      throw new IllegalArgumentException("a packed value of " + valueLength + " bytes");
    }
    this.shape =
        (base & ~(Item.EXPIRES | Item.EXTENDED))
            | (expiry != Entry.NEVER ? Item.EXPIRES : 0)
            | (tag != 0 || word != 0 ? Item.EXTENDED : 0);
    this.keyLength = keyLength;
    this.valueLength = valueLength;
    this.size = Item.sizeFor(shape, keyLength, valueLength);
    this.expiry = expiry;
    this.tag = tag;
    this.word = word;
  }

  /** Returns the item. {@code weight} is the size of the value, wherever it is. */
  long insert(Index index, long hash, long key, long weight, Keyspace keyspace) {
    long limit = keyspace.store.effectiveLimit();
    int use =
        partition.recency.admit(
            size - valueLength + weight, partition.ghosts.contains(hash), limit, keyspace.now());
    long item = slabs.allocate(size);
    writeHeader(index, item, use);
    Mem.copy(key, Item.key(item), keyLength);
    index.insert(hash, item);
    partition.layout++;
    return item;
  }

  /** Keeps the key and {@code kept} bytes of the value. Stays in the old chunk if that fits. */
  long rewrite(Index index, long slot, long old, int kept) {
    int oldSize = Item.size(old);
    int use = Item.use(old);
    long oldKey = Item.key(old);
    if (Item.has(old, Item.EXPIRES)) {
      index.expiring--;
    }
    if (Item.elementExpiry(old) != 0) {
      index.withExpiringElements--;
    }
    boolean inPlace = size == oldSize || slabs.sizeFor(size) == slabs.sizeFor(oldSize);
    long item = inPlace ? old : slabs.allocate(size);
    if (Shadow.ON && inPlace) {
      Shadow.use(item, Math.max(size, oldSize), slabs.sizeOf(item));
    }
    long key = item + size - valueLength - keyLength;
    if (key != oldKey) {
      Mem.copy(oldKey, key, (long) keyLength + kept);
    }
    writeHeader(index, item, use);
    if (!inPlace) {
      index.replace(slot, item);
      slabs.free(old);
      partition.layout++;
    }
    return item;
  }

  private void writeHeader(Index index, long item, int use) {
    if (Shadow.ON) {
      Shadow.use(item, size, slabs.sizeOf(item));
    }
    Item.format(item, shape, use, keyLength, valueLength);
    if (expiry != Entry.NEVER) {
      Item.setExpiry(item, expiry);
      slabs.expiresAt(item, expiry);
      index.expiring++;
    }
    if ((shape & Item.EXTENDED) != 0) {
      Item.setExtension(item, tag, word);
      if (Item.elementExpiry(item) != 0) {
        slabs.elementsExpireAt(item, word);
        index.withExpiringElements++;
      }
    }
  }
}

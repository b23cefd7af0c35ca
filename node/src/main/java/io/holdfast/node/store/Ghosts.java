package io.holdfast.node.store;

import io.holdfast.node.memory.Mem;
import io.holdfast.node.memory.Slabs;

/**
 * A byte of the hash of each key lately evicted, overwritten at random. A key that comes back has
 * been asked for twice, which tells it from the many that are asked for once.
 *
 * <p>A new table is not cleared, which would take milliseconds: what its pages held before matches
 * a key no more often than a full table does.
 */
final class Ghosts {
  private static final int SMALLEST = 8 << 10;
  private static final int LARGEST = 8 << 20;

  private final Slabs slabs;
  private long table;
  private int slots;

  Ghosts(Slabs slabs) {
    this.slabs = slabs;
  }

  /** Starts afresh if the number of keys has changed much. With none, it holds no memory. */
  void fit(long keys) {
    int wanted = keys == 0 ? 0 : Math.clamp(keys, SMALLEST, LARGEST);
    if (wanted > 2 * slots || wanted < slots / 2) {
      if (slots != 0) {
        slabs.free(table);
      }
      slots = wanted;
      if (slots != 0) {
        table = slabs.allocatePages(slots);
      }
    }
  }

  void add(long hash) {
    if (slots != 0) {
      Mem.putByte(slot(hash), print(hash));
    }
  }

  boolean contains(long hash) {
    return slots != 0 && Mem.getUnsignedByte(slot(hash)) == print(hash);
  }

  private long slot(long hash) {
    return table + (((hash & 0xffffffffL) * slots) >>> 32);
  }

  private static int print(long hash) {
    return Math.max(1, (int) (hash >>> 32) & 0xff);
  }
}

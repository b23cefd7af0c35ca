package io.holdfast.node.store;

import io.holdfast.node.memory.Mem;
import io.holdfast.node.memory.Slabs;

/**
 * The slots that did not fit in a full bucket, in a chunk just large enough for them.
 *
 * <pre>| 0 mark | 2 count | 4 reference | 8 tag | 9 reference | 13 tag | ...</pre>
 */
final class Overflow {
  static final int CHUNK_MARK = 2;

  private static final int COUNT = 2;
  private static final int SLOTS = 4;
  private static final int SLOT_BYTES = 5;

  private Overflow() {}

  /** A list at address 0 is empty. */
  static int count(long list) {
    return list == 0 ? 0 : Mem.getUnsignedShort(list + COUNT);
  }

  static long slot(long list, int i) {
    return list + SLOTS + (long) i * SLOT_BYTES;
  }

  static int tag(long slot) {
    return Mem.getUnsignedByte(slot + Integer.BYTES);
  }

  static void set(long slot, int reference, int tag) {
    Mem.putInt(slot, reference);
    Mem.putByte(slot + Integer.BYTES, tag);
  }

  /** Returns the list, moved if need be, with this many slots; or 0 for none. */
  static long resize(Slabs slabs, long list, int count) {
    int old = count(list);
    long resized = list;
    if (count == 0) {
      resized = 0;
    } else if (old == 0 || slabs.sizeFor(bytes(old)) != slabs.sizeFor(bytes(count))) {
      resized = slabs.allocate(bytes(count));
      Mem.putShort(resized, CHUNK_MARK);
      Mem.copy(slot(list, 0), slot(resized, 0), (long) Math.min(old, count) * SLOT_BYTES);
    }
    if (list != 0 && resized != list) {
      slabs.free(list);
    }
    if (resized != 0) {
      Mem.putShort(resized + COUNT, count);
    }
    return resized;
  }

  private static int bytes(int count) {
    return SLOTS + count * SLOT_BYTES;
  }
}

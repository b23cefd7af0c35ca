package io.holdfast.node.value.table;

import io.holdfast.node.memory.Blocks;
import io.holdfast.node.memory.Mem;

/**
 * The slots of all members whose hashes share their first {@code depth} bits: an ordered hash table
 * (Amble and Knuth, 1974).
 *
 * <p>A slot holds the hash's next 24 bits, its <em>tag</em>, above the record's ref. A tag's home
 * is its share of the range, and slots are kept in order of tag, at their home or just after it. So
 * a miss ends as early as a hit, even when nearly full, and the range can change by any amount in
 * one sequential pass. Slots do not wrap round: they spill past the range, and the last is empty.
 *
 * <pre>
 * | 0 depth | 4 range | 8 members | 12 slots in all | 16 slots
 * </pre>
 */
final class Segment {
  /** Greater, unsigned, than any slot in use. */
  static final long EMPTY = -1;

  static final int SLOT = Long.BYTES;
  static final long REF_MASK = (1L << MemberTable.REF_BITS) - 1;

  private static final int TAG_BITS = Long.SIZE - MemberTable.REF_BITS;
  private static final int DEPTH = 0;
  private static final int RANGE = 4;
  private static final int COUNT = 8;
  private static final int LENGTH = 12;
  private static final int SLOTS = 16;
  private static final int SPILL = 8;

  private Segment() {}

  /** Makes a segment that this many members fill to about 70%, and returns its handle. */
  static int create(Blocks blocks, int depth, int members) {
    int range = members * 10 / 7 + SPILL;
    int handle = blocks.allocate(SLOTS + (range + SPILL) * SLOT);
    long segment = blocks.address(handle);
    Mem.putInt(segment + DEPTH, depth);
    Mem.putInt(segment + RANGE, range);
    Mem.putInt(segment + COUNT, 0);
    Mem.putInt(segment + LENGTH, range + SPILL);
    Mem.fill(first(segment), (long) (range + SPILL) * SLOT, (int) EMPTY);
    return handle;
  }

  static int depth(long segment) {
    return Mem.getInt(segment + DEPTH);
  }

  static int count(long segment) {
    return Mem.getInt(segment + COUNT);
  }

  static boolean isFull(long segment) {
    return count(segment) * 20 >= Mem.getInt(segment + RANGE) * 17;
  }

  static boolean isSparse(long segment) {
    return (count(segment) + SPILL) * 3 < Mem.getInt(segment + RANGE);
  }

  static long first(long segment) {
    return segment + SLOTS;
  }

  /** The address of the last slot, which is always empty. */
  static long last(long segment) {
    return first(segment) + (Mem.getInt(segment + LENGTH) - 1L) * SLOT;
  }

  /** A hash's tag, as a slot with no ref. */
  static long tag(long segment, long hash) {
    return (hash << depth(segment)) & ~REF_MASK;
  }

  static long home(long segment, long slot) {
    long tag = slot >>> MemberTable.REF_BITS;
    return first(segment) + ((tag * Mem.getInt(segment + RANGE)) >>> TAG_BITS) * SLOT;
  }

  /** The address of the first slot with this tag, or of where it would go. */
  static long seek(long segment, long tag) {
    long at = home(segment, tag);
    while (Long.compareUnsigned(Mem.getLong(at), tag) < 0) {
      at += SLOT;
    }
    return at;
  }

  static boolean hasTag(long slot, long tag) {
    return (slot & ~REF_MASK) == tag && slot != EMPTY;
  }

  static void insert(Blocks blocks, int handle, long hash, long ref) {
    long segment = blocks.address(handle);
    long tag = tag(segment, hash);
    long at = seek(segment, tag);
    for (long carried = tag | ref; carried != EMPTY; at += SLOT) {
      long displaced = Mem.getLong(at);
      Mem.putLong(at, carried);
      carried = displaced;
    }
    Mem.putInt(segment + COUNT, count(segment) + 1);
    if (at > last(segment)) {
      extend(blocks, handle);
    }
  }

  static void remove(long segment, long slotAddress) {
    long at = slotAddress;
    for (long next = Mem.getLong(at + SLOT);
        next != EMPTY && home(segment, next) <= at;
        next = Mem.getLong(at + SLOT)) {
      Mem.putLong(at, next);
      at += SLOT;
    }
    Mem.putLong(at, EMPTY);
    Mem.putInt(segment + COUNT, count(segment) - 1);
  }

  /**
   * Copies a segment's slots after those of another, of the same depth or one less.
   *
   * @param half in the second case, whether the source is the lower half (0) or the upper (1)
   */
  static void append(Blocks blocks, int handle, long source, int half) {
    long segment = blocks.address(handle);
    int shift = depth(source) - depth(segment);
    long next = half == 0 ? first(segment) : seek(segment, Long.MIN_VALUE);
    for (long from = first(source), end = last(source); from < end; from += SLOT) {
      long slot = Mem.getLong(from);
      if (slot != EMPTY) {
        long tag = ((slot >>> shift) | (long) half << 63) & ~REF_MASK;
        next = Math.max(next, home(segment, tag));
        Mem.putLong(next, tag | (slot & REF_MASK));
        next += SLOT;
        if (next > last(segment)) {
          next += extend(blocks, handle) - segment;
          segment = blocks.address(handle);
        }
      }
    }
    Mem.putInt(segment + COUNT, count(segment) + count(source));
  }

  private static long extend(Blocks blocks, int handle) {
    int length = Mem.getInt(blocks.address(handle) + LENGTH);
    long segment = blocks.resize(handle, SLOTS + (length + SPILL) * SLOT);
    Mem.fill(last(segment) + SLOT, SPILL * SLOT, (int) EMPTY);
    Mem.putInt(segment + LENGTH, length + SPILL);
    return segment;
  }
}

package io.holdfast.node.value.table;

import io.holdfast.node.memory.Blocks;
import io.holdfast.node.memory.Hash;
import io.holdfast.node.memory.Mem;

/**
 * The members of a table and their payloads, laid end to end in pages with no padding.
 *
 * <p>A record's 40-bit <em>ref</em> is its page's handle and its offset there. New records go at
 * the end of the newest page, and removed ones are only marked. The table empties a page that is
 * two thirds dead by moving the rest, so waste is bounded and two removals pay for at most one
 * move.
 *
 * <pre>
 * Page:   | 0 bytes used | 2 bytes dead | 4 records
 * Record: | member length | payload length | member | payload
 *     or  | LARGE | 4 | handle of: | 0 member length | 4 payload length | 8 hash | 16 member, payload
 *     or  | DEAD | length of the rest
 * Stamp:  | LARGE | 8 | 8 bytes of the owner's
 * </pre>
 *
 * A live record may be followed by a stamp, which moves and dies with it.
 */
final class Records {
  private static final int OFFSET_BITS = 13;
  private static final int PAGE = (1 << OFFSET_BITS) - Blocks.HEADER;
  private static final int USED = 0;
  private static final int DEAD_BYTES = 2;
  private static final int FIRST = 4;

  private static final int HEAD = 2;
  private static final int LONGEST_INLINE = 253;
  private static final int DEAD = 254;
  private static final int LARGE = 255;
  private static final int LARGE_PAYLOAD_LENGTH = 4;
  private static final int LARGE_HASH = 8;
  private static final int LARGE_MEMBER = 16;

  private static final int STAMP_HEAD = LARGE | Long.BYTES << 8;
  private static final int STAMP_BYTES = HEAD + Long.BYTES;

  /** A smaller table grows its newest page as needed, where a larger one takes a whole page. */
  private static final int FEW_MEMBERS = 2048;

  /** Less waste than this is not worth moving records for. */
  private static final int TOLERATED_WASTE = 1024;

  interface StampVisitor {
    void visit(long ref, long stamp);
  }

  private Records() {}

  static long address(Blocks blocks, long ref) {
    return blocks.address(page(ref)) + offset(ref);
  }

  static long member(Blocks blocks, long record) {
    return isLarge(record) ? body(blocks, record) + LARGE_MEMBER : record + HEAD;
  }

  static int memberLength(Blocks blocks, long record) {
    return isLarge(record) ? Mem.getInt(body(blocks, record)) : Mem.getUnsignedByte(record);
  }

  static long payload(Blocks blocks, long record) {
    return member(blocks, record) + memberLength(blocks, record);
  }

  static int payloadLength(Blocks blocks, long record) {
    return isLarge(record)
        ? Mem.getInt(body(blocks, record) + LARGE_PAYLOAD_LENGTH)
        : Mem.getUnsignedByte(record + 1);
  }

  static long hash(Blocks blocks, long record) {
    return isLarge(record)
        ? Mem.getLong(body(blocks, record) + LARGE_HASH)
        : Hash.of(record + HEAD, Mem.getUnsignedByte(record));
  }

  /** Adds a record with an undefined member and payload, and returns its ref. */
  static long add(Blocks blocks, int memberLength, long hash, int payloadLength) {
    int length = memberLength + payloadLength;
    if (length <= LONGEST_INLINE) {
      long ref = claim(blocks, HEAD + length);
      Mem.putShort(address(blocks, ref), memberLength | payloadLength << 8);
      return ref;
    }
    int handle = blocks.allocate(LARGE_MEMBER + length);
    long body = blocks.address(handle);
    Mem.putInt(body, memberLength);
    Mem.putInt(body + LARGE_PAYLOAD_LENGTH, payloadLength);
    Mem.putLong(body + LARGE_HASH, hash);
    long ref = claim(blocks, HEAD + Integer.BYTES);
    Mem.putShort(address(blocks, ref), LARGE | Integer.BYTES << 8);
    Mem.putInt(address(blocks, ref) + HEAD, handle);
    return ref;
  }

  /** The address of the eight bytes of a record's stamp, or 0. */
  static long stamp(Blocks blocks, long ref) {
    long page = blocks.address(page(ref));
    int after = offset(ref) + size(page + offset(ref));
    return isStamp(page, after) ? page + after + HEAD : 0;
  }

  /**
   * Gives a record a stamp of 0. Unless it is the newest, that takes a copy, whose ref is returned:
   * then {@link #abandon} the original.
   */
  static long addStamp(Blocks blocks, long ref) {
    int size = size(address(blocks, ref));
    int end = offset(ref) + size;
    long stamped = ref;
    if (page(ref) == Mem.getInt(Header.of(blocks) + Header.NEWEST_PAGE)
        && end == Mem.getUnsignedShort(blocks.address(page(ref)) + USED)
        && end + STAMP_BYTES <= PAGE) {
      claim(blocks, STAMP_BYTES);
    } else {
      stamped = claim(blocks, size + STAMP_BYTES);
      Mem.copy(address(blocks, ref), address(blocks, stamped), size);
    }
    long stamp = address(blocks, stamped) + size;
    Mem.putShort(stamp, STAMP_HEAD);
    Mem.putLong(stamp + HEAD, 0);
    return stamped;
  }

  static void forEachStamp(Blocks blocks, int handle, StampVisitor visitor) {
    long page = blocks.address(handle);
    int used = Mem.getUnsignedShort(page + USED);
    for (int offset = FIRST, previous = 0; offset < used; offset += size(page + offset)) {
      if (Mem.getUnsignedShort(page + offset) == STAMP_HEAD) {
        visitor.visit(ref(handle, previous), Mem.getLong(page + offset + HEAD));
      }
      previous = offset;
    }
  }

  /** Returns whether the record's page should now be emptied. */
  static boolean remove(Blocks blocks, long ref) {
    long record = address(blocks, ref);
    if (isLarge(record)) {
      blocks.free(Mem.getInt(record + HEAD));
    }
    return abandon(blocks, ref);
  }

  /** The same for a record that lives on in a copy. */
  static boolean abandon(Blocks blocks, long ref) {
    long page = blocks.address(page(ref));
    int size = bury(page + offset(ref));
    if (isStamp(page, offset(ref) + size)) {
      size += bury(page + offset(ref) + size);
    }
    int dead = Mem.getUnsignedShort(page + DEAD_BYTES) + size;
    Mem.putShort(page + DEAD_BYTES, dead);
    return dead > Math.max(TOLERATED_WASTE, Mem.getUnsignedShort(page + USED) * 2 / 3);
  }

  /**
   * Moves the live records out of the page that {@code ref} is in, and frees it.
   *
   * @return what has become of the ref {@code followed}
   */
  static long evacuate(Blocks blocks, long ref, long followed, MemberTable.Mover mover) {
    long result = followed;
    int handle = page(ref);
    if (handle == Mem.getInt(Header.of(blocks) + Header.NEWEST_PAGE)) {
      Mem.putInt(Header.of(blocks) + Header.NEWEST_PAGE, 0);
    }
    long page = blocks.address(handle);
    int used = Mem.getUnsignedShort(page + USED);
    for (int offset = FIRST, size; offset < used; offset += size) {
      size = size(page + offset);
      if (Mem.getUnsignedByte(page + offset) != DEAD) {
        size += isStamp(page, offset + size) ? STAMP_BYTES : 0;
        long moved = claim(blocks, size);
        Mem.copy(page + offset, address(blocks, moved), size);
        mover.moved(ref(handle, offset), moved);
        result = ref(handle, offset) == followed ? moved : result;
      }
    }
    blocks.free(handle);
    return result;
  }

  private static long claim(Blocks blocks, int size) {
    long header = Header.of(blocks);
    int handle = Mem.getInt(header + Header.NEWEST_PAGE);
    int used = handle == 0 ? PAGE : Mem.getUnsignedShort(blocks.address(handle) + USED);
    if (used + size > Mem.getInt(header + Header.NEWEST_PAGE_CAPACITY)) {
      makeRoom(blocks, used + size, size);
      return claim(blocks, size);
    }
    Mem.putShort(blocks.address(handle) + USED, used + size);
    return ref(handle, used);
  }

  private static void makeRoom(Blocks blocks, int needed, int size) {
    long header = Header.of(blocks);
    boolean fresh = needed > PAGE;
    int least = fresh ? FIRST + size : needed;
    boolean few = Mem.getLong(header + Header.SIZE) < FEW_MEMBERS;
    int capacity = few ? Math.min(PAGE, least + least / 4 + 128) : PAGE;
    Mem.putInt(header + Header.NEWEST_PAGE_CAPACITY, capacity);
    if (fresh) {
      int handle = blocks.allocate(capacity);
      Mem.putInt(blocks.address(handle), FIRST);
      Mem.putInt(header + Header.NEWEST_PAGE, handle);
    } else {
      blocks.resize(Mem.getInt(header + Header.NEWEST_PAGE), capacity);
    }
  }

  private static int size(long record) {
    int first = Mem.getUnsignedByte(record);
    return HEAD + (first <= LONGEST_INLINE ? first : 0) + Mem.getUnsignedByte(record + 1);
  }

  /** Marks a record or stamp as dead, and returns its size. */
  private static int bury(long record) {
    int size = size(record);
    Mem.putShort(record, DEAD | (size - HEAD) << 8);
    return size;
  }

  private static boolean isStamp(long page, int offset) {
    return offset < Mem.getUnsignedShort(page + USED)
        && Mem.getUnsignedShort(page + offset) == STAMP_HEAD;
  }

  private static boolean isLarge(long record) {
    return Mem.getUnsignedByte(record) == LARGE;
  }

  private static long body(Blocks blocks, long record) {
    return blocks.address(Mem.getInt(record + HEAD));
  }

  private static long ref(int page, int offset) {
    return (long) page << OFFSET_BITS | offset;
  }

  static int page(long ref) {
    return (int) (ref >>> OFFSET_BITS);
  }

  private static int offset(long ref) {
    return (int) ref & ((1 << OFFSET_BITS) - 1);
  }
}

package io.holdfast.node.value.table;

import io.holdfast.node.memory.Blocks;
import io.holdfast.node.memory.Mem;

/**
 * Finds a hash's {@link Segment} by its first bits, and keeps segments at a good size: extendible
 * hashing (Fagin and others, 1979). A segment grows by a fifth at a time until it splits, and joins
 * its twin when both are small, so no step handles more than a few thousand members.
 */
final class Directory {
  private static final int SPLIT_AT = 2048;
  private static final int JOIN_BELOW = SPLIT_AT / 4;

  private Directory() {}

  /** Makes the root block, with segments that have room for this many members. */
  static void create(Blocks blocks, long members) {
    int depth = Long.SIZE - Long.numberOfLeadingZeros(members / SPLIT_AT);
    long header = blocks.address(blocks.allocate(bytes(depth)));
    Mem.fill(header, Header.DIRECTORY, 0);
    Mem.putInt(header + Header.DEPTH, depth);
    for (long i = 0; i < 1L << depth; i++) {
      Mem.putInt(entry(header, i), Segment.create(blocks, depth, (int) (members >> depth)));
    }
  }

  static long segment(Blocks blocks, long hash) {
    return blocks.address(handle(blocks, hash));
  }

  static void insert(Blocks blocks, long hash, long ref) {
    int handle = handle(blocks, hash);
    Segment.insert(blocks, handle, hash, ref);
    long segment = blocks.address(handle);
    if (!Segment.isFull(segment)) {
      return;
    }
    if (Segment.count(segment) < SPLIT_AT) {
      refit(blocks, hash);
    } else {
      split(blocks, hash);
    }
  }

  static void remove(Blocks blocks, long hash, long ref) {
    long segment = segment(blocks, hash);
    Segment.remove(segment, slotOf(segment, hash, ref));
    shrink(blocks, segment, hash);
  }

  /** Shrinks the segment of a hash all it can, and returns the first hash after it, or 0. */
  static long trim(Blocks blocks, long hash) {
    long segment;
    do {
      segment = segment(blocks, hash);
    } while (shrink(blocks, segment, hash));
    return (hash | -1L >>> Segment.depth(segment)) + 1;
  }

  static void replace(Blocks blocks, long hash, long ref, long replacement) {
    long segment = segment(blocks, hash);
    Mem.putLong(slotOf(segment, hash, ref), Segment.tag(segment, hash) | replacement);
  }

  private static long slotOf(long segment, long hash, long ref) {
    long at = Segment.home(segment, Segment.tag(segment, hash));
    while ((Mem.getLong(at) & Segment.REF_MASK) != ref) {
      at += Segment.SLOT;
    }
    return at;
  }

  private static boolean shrink(Blocks blocks, long segment, long hash) {
    if (Segment.count(segment) < JOIN_BELOW && canJoin(blocks, segment, hash)) {
      join(blocks, hash);
    } else if (Segment.isSparse(segment)) {
      refit(blocks, hash);
    } else {
      return false;
    }
    return true;
  }

  private static void refit(Blocks blocks, long hash) {
    int old = handle(blocks, hash);
    long segment = blocks.address(old);
    int fitted = Segment.create(blocks, Segment.depth(segment), Segment.count(segment));
    Segment.append(blocks, fitted, segment, 0);
    point(blocks, hash, fitted);
    blocks.free(old);
  }

  private static void split(Blocks blocks, long hash) {
    int old = handle(blocks, hash);
    long segment = blocks.address(old);
    int depth = Segment.depth(segment) + 1;
    if (depth > Mem.getInt(Header.of(blocks) + Header.DEPTH)) {
      deepen(blocks, depth);
    }
    int lower = Segment.create(blocks, depth, Segment.count(segment) / 2);
    int upper = Segment.create(blocks, depth, Segment.count(segment) / 2);
    // A tag gains a bit, which only the member's hash can give.
    for (long at = Segment.first(segment); at < Segment.last(segment); at += Segment.SLOT) {
      long slot = Mem.getLong(at);
      if (slot != Segment.EMPTY) {
        long ref = slot & Segment.REF_MASK;
        long itsHash = Records.hash(blocks, Records.address(blocks, ref));
        Segment.insert(blocks, slot < 0 ? upper : lower, itsHash, ref);
      }
    }
    point(blocks, hash & ~lastBit(depth), lower);
    point(blocks, hash | lastBit(depth), upper);
    blocks.free(old);
  }

  private static boolean canJoin(Blocks blocks, long segment, long hash) {
    int depth = Segment.depth(segment);
    if (depth == 0) {
      return false;
    }
    long twin = segment(blocks, hash ^ lastBit(depth));
    return Segment.depth(twin) == depth
        && Segment.count(segment) + Segment.count(twin) < JOIN_BELOW;
  }

  private static void join(Blocks blocks, long hash) {
    int depth = Segment.depth(segment(blocks, hash));
    int lower = handle(blocks, hash & ~lastBit(depth));
    int upper = handle(blocks, hash | lastBit(depth));
    int count = Segment.count(blocks.address(lower)) + Segment.count(blocks.address(upper));
    int joined = Segment.create(blocks, depth - 1, count);
    Segment.append(blocks, joined, blocks.address(lower), 0);
    Segment.append(blocks, joined, blocks.address(upper), 1);
    point(blocks, hash, joined);
    blocks.free(lower);
    blocks.free(upper);
  }

  private static void deepen(Blocks blocks, int depth) {
    long header = blocks.resize(Blocks.ROOT, bytes(depth));
    Mem.putInt(header + Header.DEPTH, depth);
    for (long i = (1L << depth) - 1; i > 0; i--) {
      Mem.putInt(entry(header, i), Mem.getInt(entry(header, i / 2)));
    }
  }

  /** Makes a segment the one for all hashes that begin as this one does. */
  private static void point(Blocks blocks, long hash, int handle) {
    long header = Header.of(blocks);
    long entries =
        1L << (Mem.getInt(header + Header.DEPTH) - Segment.depth(blocks.address(handle)));
    long first = index(header, hash) & -entries;
    for (long i = first; i < first + entries; i++) {
      Mem.putInt(entry(header, i), handle);
    }
  }

  private static int handle(Blocks blocks, long hash) {
    long header = Header.of(blocks);
    return Mem.getInt(entry(header, index(header, hash)));
  }

  private static long index(long header, long hash) {
    return hash >>> 1 >>> (Long.SIZE - 1 - Mem.getInt(header + Header.DEPTH));
  }

  private static long entry(long header, long index) {
    return header + Header.DIRECTORY + index * Integer.BYTES;
  }

  private static long lastBit(int depth) {
    return 1L << (Long.SIZE - depth);
  }

  private static int bytes(int depth) {
    return Header.DIRECTORY + (Integer.BYTES << depth);
  }
}

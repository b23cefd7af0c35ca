package io.holdfast.node.value.zset;

import io.holdfast.node.memory.Blocks;
import io.holdfast.node.memory.Mem;
import io.holdfast.node.value.table.MemberTable;

/**
 * The layout of the tree's nodes. Level 0 is the leaves.
 *
 * <pre>
 * Node:        | 0 entries | 4 the entries
 * Leaf entry:  | 0 ref: 5
 * Inner entry: | 0 ref: 8 | 8 score | 16 member's first 8 bytes | 24 members below | 32 child
 * </pre>
 *
 * An inner entry's ref, score and prefix are those of the first member below it.
 */
final class Nodes {
  static final int SCORE = 8;
  static final int PREFIX = 16;
  static final int WEIGHT = 24;
  static final int CHILD = 32;

  static final int LEAF_ENTRY = MemberTable.REF_BITS / Byte.SIZE;
  static final int INNER_ENTRY = 36;

  private static final int ENTRIES = 4;
  private static final int LEAF_BYTES = 512 - Blocks.HEADER;
  private static final int INNER_BYTES = 1024 - Blocks.HEADER;

  /** The last ref is read as 8 bytes too. */
  private static final int LEAF_CAPACITY = (LEAF_BYTES - ENTRIES - Long.BYTES) / LEAF_ENTRY + 1;

  private static final int INNER_CAPACITY = (INNER_BYTES - ENTRIES) / INNER_ENTRY;

  private Nodes() {}

  /** Returns the handle of a new, empty node. */
  static int create(Blocks blocks, int level) {
    int handle = blocks.allocate(level == 0 ? LEAF_BYTES : INNER_BYTES);
    setCount(blocks.address(handle), 0);
    return handle;
  }

  /** A node splits as soon as it has this many entries. */
  static int capacity(int level) {
    return level == 0 ? LEAF_CAPACITY : INNER_CAPACITY;
  }

  static int count(long node) {
    return Mem.getInt(node);
  }

  static void setCount(long node, int count) {
    Mem.putInt(node, count);
  }

  static long entry(long node, int level, int index) {
    return node + ENTRIES + (long) index * width(level);
  }

  static long ref(long entry) {
    return Mem.getLong(entry) & ((1L << MemberTable.REF_BITS) - 1);
  }

  static void setRef(long entry, long ref) {
    Mem.putInt(entry, (int) ref);
    Mem.putByte(entry + Integer.BYTES, (int) (ref >>> Integer.SIZE));
  }

  static long weight(long entry) {
    return Mem.getLong(entry + WEIGHT);
  }

  static void addWeight(long entry, long change) {
    Mem.putLong(entry + WEIGHT, weight(entry) + change);
  }

  static int child(long entry) {
    return Mem.getInt(entry + CHILD);
  }

  /** How many members lie below a node's first {@code entries} entries. */
  static long weightBefore(long node, int level, int entries) {
    if (level == 0) {
      return entries;
    }
    long weight = 0;
    for (int i = 0; i < entries; i++) {
      weight += weight(entry(node, level, i));
    }
    return weight;
  }

  /** Inserts an undefined entry and returns its address. */
  static long open(long node, int level, int index) {
    long entry = entry(node, level, index);
    Mem.copy(entry, entry + width(level), (long) (count(node) - index) * width(level));
    setCount(node, count(node) + 1);
    return entry;
  }

  static void close(long node, int level, int index) {
    long entry = entry(node, level, index);
    setCount(node, count(node) - 1);
    Mem.copy(entry + width(level), entry, (long) (count(node) - index) * width(level));
  }

  /** Moves a node's entries from {@code first} on to the end of another node. */
  static void move(long from, int level, int first, long to) {
    int moved = count(from) - first;
    Mem.copy(entry(from, level, first), entry(to, level, count(to)), (long) moved * width(level));
    setCount(from, first);
    setCount(to, count(to) + moved);
  }

  /** Up to 8 bytes as a number. If two prefixes differ, they are in the order of their members. */
  static long prefix(long address, int length) {
    long bytes = length >= Long.BYTES ? Mem.getLong(address) : Mem.getPartialLong(address, length);
    return Long.reverseBytes(bytes) ^ Long.MIN_VALUE;
  }

  private static int width(int level) {
    return level == 0 ? LEAF_ENTRY : INNER_ENTRY;
  }
}

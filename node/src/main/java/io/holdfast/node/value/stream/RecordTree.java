package io.holdfast.node.value.stream;

import io.holdfast.node.memory.Blocks;
import io.holdfast.node.memory.Mem;

/**
 * A reusable view of a B+ tree of records of one size, each of which starts with its key. It has a
 * cursor, which is lost when the tree changes. A subclass holds the key that is sought.
 *
 * <p>An inner node's key is always exactly the least key below it. So a key may refer to something
 * that is freed with its record, as a name does. Most keys arrive in ascending order, so a split at
 * the right edge leaves the old node full. A node under a quarter full joins a neighbour that has
 * room. A tree's only node grows by doubling, since most trees stay tiny.
 *
 * <pre>
 * Anchor: | 0 records: 8 | 8 root | 12 height |            in the block that owns the tree
 * Node:   | 0 slots in use: 2 | 2 slots: 2 | 4 owner | 8 slots...
 * Slot:   a record in a leaf, and otherwise | key | child |
 * </pre>
 */
abstract class RecordTree {
  static final int ANCHOR_BYTES = 16;

  /** How many low bits a {@link #bookmark} takes. */
  static final int BOOKMARK_BITS = 48;

  private static final int SIZE = 0;
  private static final int ROOT = 8;
  private static final int HEIGHT = 12;

  private static final int COUNT = 0;
  private static final int ROOM = 2;
  private static final int OWNER = 4;
  private static final int SLOTS = 8;

  private static final int NODE_BYTES = 2048 - Blocks.HEADER;
  private static final int TALLEST = 12;

  private final int keyBytes;
  private final int recordBytes;

  /** The cursor: a node and a slot at each level. The leaves are level 0. */
  private final int[] nodes = new int[TALLEST];

  private final int[] positions = new int[TALLEST];
  private long leaf;

  final Blocks blocks;
  private int owner;
  private long anchor;

  /** The node that the last {@link #open} split off, or 0. */
  private int splitOff;

  RecordTree(Blocks blocks, int keyBytes, int recordBytes) {
    this.blocks = blocks;
    this.keyBytes = keyBytes;
    this.recordBytes = recordBytes;
  }

  /** Compares the key that is sought with a stored one. */
  abstract int compareSought(long key);

  /** Stores the key that is sought. */
  abstract void storeSought(long key);

  /** Shows the tree whose anchor is at this address, in this block. Zeros are an empty tree. */
  final void at(int owner, long anchor) {
    this.owner = owner;
    this.anchor = anchor;
  }

  final long size() {
    return Mem.getLong(anchor + SIZE);
  }

  /** The record at the cursor. */
  final long record() {
    return leaf + SLOTS + (long) positions[0] * recordBytes;
  }

  final boolean first() {
    return toEdge(true);
  }

  final boolean last() {
    return toEdge(false);
  }

  /** Moves to the next record or the previous one, if there is one. */
  final boolean step(boolean forward) {
    for (int level = 0; level < height(); level++) {
      int position = positions[level] + (forward ? 1 : -1);
      if (position >= 0 && position < count(level == 0 ? leaf : node(level))) {
        positions[level] = position;
        if (level > 0) {
          descend(child(slot(node(level), level, position)), level - 1, forward);
        }
        return true;
      }
    }
    return false;
  }

  /** Puts the cursor on the record that is sought, or else where {@link #insert} would put it. */
  final boolean search() {
    int handle = Mem.getInt(anchor + ROOT);
    for (int level = height() - 1; level >= 0; level--) {
      nodes[level] = handle;
      long node = blocks.address(handle);
      int found = searchNode(node, level);
      if (level == 0) {
        leaf = node;
        positions[0] = found < 0 ? ~found : found;
        return found >= 0;
      }
      positions[level] = found < 0 ? Math.max(0, ~found - 1) : found;
      handle = child(slot(node, level, positions[level]));
    }
    return false;
  }

  /** Moves to the first record that is not below the one sought. */
  final boolean searchCeiling() {
    return search() || (size() > 0 && (positions[0] < count(leaf) || step(true)));
  }

  /** Moves to the last record that is not above the one sought. */
  final boolean searchFloor() {
    return search() || step(false);
  }

  /** Adds the record that {@link #search} has just missed, and returns it with only its key set. */
  final long insert() {
    if (height() == 0) {
      growRoot(1);
    }
    Mem.putLong(anchor + SIZE, size() + 1);
    long record = open(0, positions[0]);
    storeSought(record);
    passUpLeastKey(0);
    for (int level = 1; splitOff != 0; level++) {
      int added = splitOff;
      if (level == height()) {
        growRoot(mostSlots(level));
        link(open(level, 0), nodes[level - 1]);
      }
      link(open(level, positions[level] + 1), added);
    }
    return record;
  }

  /** Removes the record at the cursor. */
  final void remove() {
    Mem.putLong(anchor + SIZE, size() - 1);
    int top = height() - 1;
    for (int level = 0; level <= top; level++) {
      long node = node(level);
      int left = count(node) - 1;
      moveSlots(node, positions[level] + 1, node, positions[level], left - positions[level], level);
      Mem.putShort(node + COUNT, left);
      if (left == 0 && level < top) {
        blocks.free(nodes[level]);
        continue;
      }
      passUpLeastKey(level);
      if (level == top || left >= mostSlots(level) / 4 || !joinNeighbour(level)) {
        break;
      }
    }
    for (; top > 0 && count(blocks.address(Mem.getInt(anchor + ROOT))) == 1; top--) {
      int root = Mem.getInt(anchor + ROOT);
      Mem.putInt(anchor + ROOT, child(blocks.address(root) + SLOTS));
      Mem.putInt(anchor + HEIGHT, top);
      blocks.free(root);
    }
  }

  /** Frees every node. */
  final void clear() {
    if (height() > 0) {
      free(Mem.getInt(anchor + ROOT), height() - 1);
    }
    Mem.fill(anchor, ANCHOR_BYTES, 0);
  }

  /** Names the cursor's record for as long as the tree does not change, even if its blocks move. */
  final long bookmark() {
    return (long) nodes[0] << Short.SIZE | positions[0];
  }

  final long recordAt(long bookmark) {
    return slot(blocks.address((int) (bookmark >>> Short.SIZE)), 0, (char) bookmark);
  }

  /** The block that owns the tree in which a bookmark was made. */
  final int ownerAt(long bookmark) {
    return Mem.getInt(blocks.address((int) (bookmark >>> Short.SIZE)) + OWNER);
  }

  /** Returns the slot with the key, or the complement of the slot where it belongs. */
  private int searchNode(long node, int level) {
    int low = 0;
    int high = count(node) - 1;
    // Keys mostly come and go at the two ends.
    if (high < 0 || compareSought(slot(node, level, high)) > 0) {
      return ~(high + 1);
    }
    for (int middle = 0; low <= high; middle = (low + high) >>> 1) {
      int order = compareSought(slot(node, level, middle));
      if (order == 0) {
        return middle;
      } else if (order > 0) {
        low = middle + 1;
      } else {
        high = middle - 1;
      }
    }
    return ~low;
  }

  private boolean toEdge(boolean first) {
    if (size() == 0) {
      return false;
    }
    descend(Mem.getInt(anchor + ROOT), height() - 1, first);
    return true;
  }

  private void descend(int from, int fromLevel, boolean first) {
    for (int level = fromLevel; level >= 0; level--) {
      nodes[level] = level == fromLevel ? from : child(slot(leaf, level + 1, positions[level + 1]));
      leaf = node(level);
      positions[level] = first ? 0 : count(leaf) - 1;
    }
  }

  /** Makes room for a slot in the cursor's node at this level, or in one split off from it. */
  private long open(int level, int position) {
    long node = node(level);
    int count = count(node);
    int at = position;
    splitOff = 0;
    if (count == mostSlots(level)) {
      int kept = position == count && isAtRightEdge(level) ? count : count / 2;
      splitOff = allocate(level, count);
      long right = blocks.address(splitOff);
      moveSlots(node, kept, right, 0, count - kept, level);
      Mem.putShort(node + COUNT, kept);
      Mem.putShort(right + COUNT, count - kept);
      if (position >= kept) {
        node = right;
        at -= kept;
      }
    } else if (count == Mem.getUnsignedShort(node + ROOM)) {
      int room = Math.min(2 * count, mostSlots(level));
      node = blocks.resize(nodes[level], SLOTS + room * slotBytes(level));
      Mem.putShort(node + ROOM, room);
    }
    moveSlots(node, at, node, at + 1, count(node) - at, level);
    Mem.putShort(node + COUNT, count(node) + 1);
    return slot(node, level, at);
  }

  private boolean isAtRightEdge(int level) {
    for (int above = level + 1; above < height(); above++) {
      if (positions[above] != count(node(above)) - 1) {
        return false;
      }
    }
    return true;
  }

  /** If it joins two nodes, it puts the cursor above on the slot of the one that it freed. */
  private boolean joinNeighbour(int level) {
    long parent = node(level + 1);
    int second = Math.max(1, positions[level + 1]);
    if (second == count(parent)) {
      return false;
    }
    int freed = child(slot(parent, level + 1, second));
    long left = blocks.address(child(slot(parent, level + 1, second - 1)));
    long right = blocks.address(freed);
    if (count(left) + count(right) > mostSlots(level) * 3 / 4) {
      return false;
    }
    moveSlots(right, 0, left, count(left), count(right), level);
    Mem.putShort(left + COUNT, count(left) + count(right));
    blocks.free(freed);
    positions[level + 1] = second;
    return true;
  }

  /** After a change at the cursor, mends the keys above if it was to a node's first slot. */
  private void passUpLeastKey(int from) {
    for (int level = from; positions[level] == 0 && level + 1 < height(); level++) {
      link(slot(node(level + 1), level + 1, positions[level + 1]), nodes[level]);
    }
  }

  private void link(long slot, int child) {
    Mem.copy(blocks.address(child) + SLOTS, slot, keyBytes);
    Mem.putInt(slot + keyBytes, child);
  }

  private void growRoot(int room) {
    int level = height();
    nodes[level] = allocate(level, room);
    positions[level] = 0;
    Mem.putInt(anchor + ROOT, nodes[level]);
    Mem.putInt(anchor + HEIGHT, level + 1);
  }

  private int allocate(int level, int room) {
    int handle = blocks.allocate(SLOTS + room * slotBytes(level));
    long node = blocks.address(handle);
    Mem.putShort(node + COUNT, 0);
    Mem.putShort(node + ROOM, room);
    Mem.putInt(node + OWNER, owner);
    return handle;
  }

  private void free(int handle, int level) {
    long node = blocks.address(handle);
    for (int i = 0; level > 0 && i < count(node); i++) {
      free(child(slot(node, level, i)), level - 1);
    }
    blocks.free(handle);
  }

  private void moveSlots(long from, int first, long to, int place, int count, int level) {
    if (count > 0) {
      Mem.copy(slot(from, level, first), slot(to, level, place), (long) count * slotBytes(level));
    }
  }

  private int height() {
    return Mem.getInt(anchor + HEIGHT);
  }

  private long node(int level) {
    return blocks.address(nodes[level]);
  }

  private long slot(long node, int level, int position) {
    return node + SLOTS + (long) position * slotBytes(level);
  }

  private int child(long slot) {
    return Mem.getInt(slot + keyBytes);
  }

  private int slotBytes(int level) {
    return level == 0 ? recordBytes : keyBytes + Integer.BYTES;
  }

  private int mostSlots(int level) {
    return (NODE_BYTES - SLOTS) / slotBytes(level);
  }

  private static int count(long node) {
    return Mem.getUnsignedShort(node + COUNT);
  }
}

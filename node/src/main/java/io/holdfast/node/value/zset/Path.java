package io.holdfast.node.value.zset;

import io.holdfast.node.memory.Mem;
import io.holdfast.node.value.table.MemberTable;

/** A place in the {@link Tree}, as a node and an index at each level, and the searches for one. */
final class Path {
  /** Far more than memory allows: the root splits only when it has 28 children. */
  private static final int MOST_LEVELS = 16;

  final int[] handles = new int[MOST_LEVELS];
  final int[] indexes = new int[MOST_LEVELS];
  private final MemberTable table;

  /** Keeps the loads that only fill the cache from being optimised away. */
  int touched;

  Path(MemberTable table) {
    this.table = table;
  }

  int root() {
    return Mem.getInt(table.ownersWord());
  }

  /** The level of the root. */
  int height() {
    return Mem.getInt(table.ownersWord() + Integer.BYTES);
  }

  void setRoot(int handle, int height) {
    Mem.putInt(table.ownersWord(), handle);
    Mem.putInt(table.ownersWord() + Integer.BYTES, height);
    handles[height] = handle;
    indexes[height] = 0;
  }

  long node(int level) {
    return table.blocks().address(handles[level]);
  }

  long entry(int level) {
    return Nodes.entry(node(level), level, indexes[level]);
  }

  long rank() {
    long rank = 0;
    for (int level = height(); level >= 0; level--) {
      rank += Nodes.weightBefore(node(level), level, indexes[level]);
    }
    return rank;
  }

  /** Goes to a rank, or with the set's size, to just after its last member. */
  void seekRank(long rank) {
    long rest = rank;
    int handle = root();
    for (int level = height(); level > 0; level--) {
      long node = table.blocks().address(handle);
      int index = 0;
      long entry = Nodes.entry(node, level, 0);
      for (int last = Nodes.count(node) - 1; index < last && rest >= Nodes.weight(entry); index++) {
        rest -= Nodes.weight(entry);
        entry += Nodes.INNER_ENTRY;
      }
      handles[level] = handle;
      indexes[level] = index;
      handle = Nodes.child(entry);
    }
    handles[0] = handle;
    indexes[0] = (int) rest;
  }

  /** Goes to a member of the tree. It reads no other member of its leaf. */
  void seekRef(long ref) {
    long address = table.member(ref);
    int length = table.memberLength(ref);
    long leaf = descend(Mem.getDouble(address + length), address, length);
    int index = 0;
    int last = Nodes.count(leaf) - 1; // A loop with a bound is unrolled.
    while (index < last && Nodes.ref(Nodes.entry(leaf, 0, index)) != ref) {
      index++;
    }
    indexes[0] = index;
  }

  /** Goes to where a score and member are or would be, which may be just past a leaf's end. */
  void seek(double score, long address, int length) {
    long leaf = descend(score, address, length);
    int low = 0;
    int high = Nodes.count(leaf);
    for (int step = 0; low < high; step++) {
      if (step == 0 || step == 3) {
        touch(leaf, low, high);
      }
      int middle = (low + high) >>> 1;
      if (isBefore(Nodes.ref(Nodes.entry(leaf, 0, middle)), score, address, length)) {
        low = middle + 1;
      } else {
        high = middle;
      }
    }
    indexes[0] = low;
  }

  /** Loads the records that the next three halvings of a range can come to, all at once. */
  private void touch(long leaf, int low, int high) {
    int middle = (low + high) >>> 1;
    int left = (low + middle) >>> 1;
    int right = (middle + 1 + high) >>> 1;
    int last = high - 1;
    touched =
        touch(leaf, middle)
            + touch(leaf, left)
            + touch(leaf, Math.min(last, right))
            + touch(leaf, (low + left) >>> 1)
            + touch(leaf, Math.min(last, (left + 1 + middle) >>> 1))
            + touch(leaf, Math.min(last, (middle + 1 + right) >>> 1))
            + touch(leaf, Math.min(last, (right + 1 + high) >>> 1));
  }

  private int touch(long leaf, int index) {
    return table.touch(Nodes.ref(Nodes.entry(leaf, 0, index)));
  }

  private boolean isBefore(long ref, double score, long address, int length) {
    double its = Mem.getDouble(table.payload(ref));
    return its != score ? its < score : table.compare(ref, address, length) < 0;
  }

  /** Takes the last child that does not start after the key, down to a leaf, which it returns. */
  private long descend(double score, long address, int length) {
    int handle = root();
    for (int level = height(); level > 0; level--) {
      long node = table.blocks().address(handle);
      int index = childFor(node, score, address, length);
      handles[level] = handle;
      indexes[level] = index;
      handle = Nodes.child(Nodes.entry(node, level, index));
    }
    handles[0] = handle;
    return node(0);
  }

  private int childFor(long node, double score, long address, int length) {
    // Counting has no branch to mispredict, and asks for all of the node's lines at once.
    int count = Nodes.count(node);
    int index = 0;
    for (int i = 1; i < count; i++) {
      index += Mem.getDouble(Nodes.entry(node, 1, i) + Nodes.SCORE) < score ? 1 : 0;
    }
    boolean tied =
        index + 1 < count && Mem.getDouble(Nodes.entry(node, 1, index + 1) + Nodes.SCORE) == score;
    return tied ? childAmongTies(node, index, score, address, length) : index;
  }

  private int childAmongTies(long node, int first, double score, long address, int length) {
    long prefix = Nodes.prefix(address, length);
    int low = first;
    int high = Nodes.count(node) - 1;
    while (low < high) {
      int middle = (low + high + 1) >>> 1;
      long entry = Nodes.entry(node, 1, middle);
      long its = Mem.getLong(entry + Nodes.PREFIX);
      if (Mem.getDouble(entry + Nodes.SCORE) == score
          && (its != prefix
              ? its < prefix
              : table.compare(Nodes.ref(entry), address, length) <= 0)) {
        low = middle;
      } else {
        high = middle - 1;
      }
    }
    return low;
  }
}

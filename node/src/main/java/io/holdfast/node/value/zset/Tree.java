package io.holdfast.node.value.zset;

import io.holdfast.node.memory.Blocks;
import io.holdfast.node.memory.Mem;
import io.holdfast.node.value.table.MemberBatch;
import io.holdfast.node.value.table.MemberTable;
import java.util.function.LongConsumer;

/**
 * The order of a large set's members: a B+ tree whose inner entries count the members below them,
 * so that a rank costs no more than a lookup.
 *
 * <p>A leaf holds only refs into the {@link MemberTable}, 5 bytes each. Finding a given member, or
 * a rank, reads no other member. Finding where a new one goes reads a few, with their cache misses
 * overlapped. Inner nodes repeat the score and first bytes of each child's first member, so a
 * descent seldom leaves them. See {@link Nodes} for the layout and {@link Path} for the searches.
 *
 * <p>Changes apply where the path stands, and leave it undefined. A node under a quarter full joins
 * a neighbour if they fit; none borrows.
 */
final class Tree {
  /**
   * How full a leaf is left by members that come in order, so that a later one need not split it.
   */
  static final int FILLED_LEAF = filled(0);

  final Path path;
  private final MemberTable table;

  Tree(MemberTable table) {
    this.table = table;
    this.path = new Path(table);
  }

  void create() {
    path.setRoot(Nodes.create(blocks(), 0), 0);
  }

  /** Adds the refs of {@code count} members to a batch, from a rank on. */
  void collect(long first, int count, MemberBatch out) {
    for (int done = 0; done < count; ) {
      path.seekRank(first + done);
      int here = Math.min(count - done, Nodes.count(path.node(0)) - path.indexes[0]);
      long entry = path.entry(0);
      for (int i = 0; i < here; i++, entry += Nodes.LEAF_ENTRY) {
        out.addRef(Nodes.ref(entry));
      }
      done += here;
    }
  }

  /** Empties the tree, handing over the address of each leaf, in order, before it goes. */
  void dismantle(LongConsumer leaves) {
    dismantle(path.root(), path.height(), leaves);
    create();
  }

  void insert(long ref) {
    Nodes.open(path.node(0), 0, path.indexes[0]);
    replace(ref);
    addWeight(0, 1);
    splitIfFull(0);
  }

  /** Puts another ref, for the same score and member, where the path stands. */
  void replace(long ref) {
    Nodes.setRef(path.entry(0), ref);
    mendFirst(0);
  }

  /**
   * Adds a leaf's worth of refs after the last of the tree's {@code size} members.
   *
   * @param stride the distance between the refs, which start at {@code refs}
   */
  void append(long size, long refs, int stride, int count) {
    path.seekRank(size);
    int handle = size == 0 ? path.root() : Nodes.create(blocks(), 0);
    long leaf = blocks().address(handle);
    for (int i = 0; i < count; i++) {
      Nodes.setRef(Nodes.entry(leaf, 0, i), Mem.getLong(refs + (long) i * stride));
    }
    Nodes.setCount(leaf, count);
    if (size > 0) {
      addWeight(1, count);
      addSibling(0, handle);
    }
  }

  void remove() {
    addWeight(0, -1);
    int height = path.height();
    int level = 0;
    Nodes.close(path.node(0), 0, path.indexes[0]);
    while (level < height && Nodes.count(path.node(level)) == 0) {
      blocks().free(path.handles[level++]);
      Nodes.close(path.node(level), level, path.indexes[level]);
    }
    mendFirst(level);
    while (level < height && joinIfSmall(level)) {
      level++;
    }
    if (level == height) {
      lowerRoot();
    }
  }

  private void dismantle(int handle, int level, LongConsumer leaves) {
    long node = blocks().address(handle);
    if (level == 0) {
      leaves.accept(node);
    }
    for (int i = 0; level > 0 && i < Nodes.count(node); i++) {
      dismantle(Nodes.child(Nodes.entry(node, level, i)), level - 1, leaves);
    }
    blocks().free(handle);
  }

  /** Adds to the count of each entry on the path that is above a level. */
  private void addWeight(int above, long change) {
    for (int level = path.height(); level > above; level--) {
      Nodes.addWeight(path.entry(level), change);
    }
  }

  /** If the path is at the start of a node, repeats that node's first member in its ancestors. */
  private void mendFirst(int from) {
    for (int level = from; path.indexes[level] == 0 && level < path.height(); level++) {
      copyFirst(path.node(level), level, path.entry(level + 1));
    }
  }

  private void splitIfFull(int level) {
    long node = path.node(level);
    int count = Nodes.count(node);
    if (count == Nodes.capacity(level)) {
      int sibling = Nodes.create(blocks(), level);
      int kept = path.indexes[level] == count - 1 ? filled(level) : count / 2;
      Nodes.move(node, level, kept, blocks().address(sibling));
      addSibling(level, sibling);
    }
  }

  /** Links a node in after the path's node of that level. */
  private void addSibling(int level, int sibling) {
    int parent = level + 1;
    if (level == path.height()) {
      path.setRoot(Nodes.create(blocks(), parent), parent);
      Nodes.open(path.node(parent), parent, 0);
    }
    describe(path.handles[level], level, path.entry(parent));
    describe(sibling, level, Nodes.open(path.node(parent), parent, ++path.indexes[parent]));
    splitIfFull(parent);
  }

  private boolean joinIfSmall(int level) {
    if (Nodes.count(path.node(level)) >= Nodes.capacity(level) / 4) {
      return false;
    }
    long parent = path.node(level + 1);
    int index = path.indexes[level + 1];
    return (index > 0 && join(parent, level, index - 1))
        || (index + 1 < Nodes.count(parent) && join(parent, level, index));
  }

  /** Joins a child of this level and the next one, if that leaves some room. */
  private boolean join(long parent, int level, int index) {
    long leftEntry = Nodes.entry(parent, level + 1, index);
    long rightEntry = Nodes.entry(parent, level + 1, index + 1);
    long left = blocks().address(Nodes.child(leftEntry));
    long right = blocks().address(Nodes.child(rightEntry));
    if (Nodes.count(left) + Nodes.count(right) > filled(level)) {
      return false;
    }
    Nodes.move(right, level, 0, left);
    Nodes.addWeight(leftEntry, Nodes.weight(rightEntry));
    blocks().free(Nodes.child(rightEntry));
    Nodes.close(parent, level + 1, index + 1);
    return true;
  }

  private void lowerRoot() {
    for (int level = path.height(); level > 0 && Nodes.count(path.node(level)) == 1; level--) {
      int child = Nodes.child(Nodes.entry(path.node(level), level, 0));
      blocks().free(path.root());
      path.setRoot(child, level - 1);
    }
  }

  /** Fills in the inner entry that stands for a node. */
  private void describe(int handle, int level, long entry) {
    long node = blocks().address(handle);
    copyFirst(node, level, entry);
    Mem.putLong(entry + Nodes.WEIGHT, Nodes.weightBefore(node, level, Nodes.count(node)));
    Mem.putInt(entry + Nodes.CHILD, handle);
  }

  private void copyFirst(long node, int level, long entry) {
    long first = Nodes.entry(node, level, 0);
    if (level > 0) {
      Mem.copy(first, entry, Nodes.WEIGHT);
      return;
    }
    long ref = Nodes.ref(first);
    long address = table.member(ref);
    int length = table.memberLength(ref);
    Mem.putLong(entry, ref);
    Mem.putLong(entry + Nodes.SCORE, Mem.getLong(address + length));
    Mem.putLong(entry + Nodes.PREFIX, Nodes.prefix(address, length));
  }

  private Blocks blocks() {
    return table.blocks();
  }

  private static int filled(int level) {
    return Nodes.capacity(level) * 7 / 8;
  }
}

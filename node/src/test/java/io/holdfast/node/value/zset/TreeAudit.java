package io.holdfast.node.value.zset;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.holdfast.node.memory.Hash;
import io.holdfast.node.memory.Mem;
import io.holdfast.node.store.Entry;
import io.holdfast.node.value.table.MemberTable;

/** Checks every invariant of a large set's tree, and that the tree and the table agree. */
final class TreeAudit {
  private final MemberTable table;
  private long previous;

  private TreeAudit(MemberTable table) {
    this.table = table;
  }

  /** Returns the height of the tree, or -1 if there is none. */
  static int check(Entry entry) {
    if (!entry.exists() || entry.isPacked()) {
      return -1;
    }
    TreeForm form = new TreeForm().at(entry.blocks());
    Path path = form.tree.path;
    assertEquals(form.size(), new TreeAudit(form.table).node(path.root(), path.height()));
    assertTrue(path.height() == 0 || Nodes.count(entry.blocks().address(path.root())) > 1);
    return path.height();
  }

  /** Returns the number of members below a node. */
  private long node(int handle, int level) {
    long node = table.blocks().address(handle);
    assertTrue(Nodes.count(node) > 0 && Nodes.count(node) < Nodes.capacity(level));
    long members = 0;
    for (int i = 0; i < Nodes.count(node); i++) {
      long entry = Nodes.entry(node, level, i);
      members += level == 0 ? member(Nodes.ref(entry)) : inner(entry, level);
    }
    return members;
  }

  private long inner(long entry, int level) {
    long ref = Nodes.ref(entry);
    long child = table.blocks().address(Nodes.child(entry));
    assertEquals(Nodes.ref(Nodes.entry(child, level - 1, 0)), ref);
    assertEquals(score(ref), Mem.getDouble(entry + Nodes.SCORE));
    assertEquals(
        Nodes.prefix(table.member(ref), table.memberLength(ref)),
        Mem.getLong(entry + Nodes.PREFIX));
    assertEquals(node(Nodes.child(entry), level - 1), Nodes.weight(entry));
    return Nodes.weight(entry);
  }

  private long member(long ref) {
    long address = table.member(ref);
    int length = table.memberLength(ref);
    assertEquals(ref, table.find(address, length, Hash.of(address, length)));
    assertTrue(
        previous == 0
            || score(previous) < score(ref)
            || (score(previous) == score(ref) && table.compare(previous, address, length) < 0));
    previous = ref;
    return 1;
  }

  private double score(long ref) {
    return Mem.getDouble(table.payload(ref));
  }
}

package io.holdfast.node.value.zset;

import io.holdfast.node.memory.Buffer;
import io.holdfast.node.memory.Mem;
import io.holdfast.node.store.Entry;
import io.holdfast.node.store.Type;
import io.holdfast.node.value.table.MemberBatch;
import io.holdfast.node.value.table.MemberTable;

/**
 * A sorted set being built in bulk, beside a key's present value. Members go into the table in
 * batches and in any order. Then their refs are sorted once, and the tree is laid down a leaf at a
 * time. Unless it is stored, it vanishes with the command.
 */
public final class Draft implements Ranked {
  /** The most that a member takes beyond its bytes: record, slot and leaf entry. */
  static final int MEMBER_OVERHEAD = 32;

  /** A member's row, and the room to sort it. */
  private static final int SCRATCH = 2 * RowSorter.ROW;

  private final TreeForm form = new TreeForm();
  private final MemberTable table = form.table;
  private final Buffer order = new Buffer();
  private final Rows rows = new Rows();
  private final Entry host;
  private final Pace pace;
  private final long expected;
  private int longestMember;

  /**
   * Starts an empty set.
   *
   * @param expected how many members to have slots ready for
   */
  Draft(Entry host, long expected, Pace pace) {
    this.host = host;
    this.pace = pace;
    this.expected = expected;
    pace.reserve(expected * MemberTable.SLOT_BYTES);
    form.create(host.draft(), expected);
  }

  /** Starts as a copy of a large set, block by block, with no member hashed or compared. */
  Draft(Entry host, Entry original, Pace pace) {
    this.host = host;
    this.pace = pace;
    this.expected = 0;
    pace.reserve(original.bytes());
    form.at(host.draftCopyOf(original));
  }

  @Override
  public long size() {
    return table.size();
  }

  @Override
  public Rows read(long first, long most) {
    form.read(first, (int) Math.min(most, Rows.MOST), rows);
    return rows;
  }

  /** Replaces whatever the key holds with this set, which has members. */
  public void store() {
    if (size() > PackedForm.MOST_MEMBERS || longestMember > PackedForm.LONGEST_MEMBER) {
      host.install(Type.ZSET, Entry.NEVER);
      return;
    }
    PackedForm packed = new PackedForm().at(host);
    packed.create();
    for (long rank = 0; rank < size(); rank += rows.size()) {
      packed.append(read(rank, size() - rank));
    }
  }

  /** Frees the scratch memory. Only reading and storing may follow. */
  void release() {
    order.close();
  }

  /** Refuses a job that is sure not to fit, before anything has been evicted for it. */
  static void reserveAhead(long members, Pace pace) {
    pace.reserve(members * (MEMBER_OVERHEAD + SCRATCH));
  }

  /** Makes room for members of this many bytes in all. Any address in the store may change. */
  void reserve(long members, long bytes) {
    pace.reserve(bytes + members * MEMBER_OVERHEAD + (size() + members) * SCRATCH);
  }

  /** Weights the scores of a copy and takes its tree apart, so that more can be merged in. */
  void reopen(double weight) {
    pace.reserve(size() * SCRATCH);
    order.ensure(size() * SCRATCH);
    form.tree.dismantle(leaf -> takeRefs(leaf, weight));
  }

  /** Adds members that are not here yet. */
  void addAll(Rows added) {
    table.touchSlots(added.members);
    for (int i = 0; i < added.size(); i++) {
      add(added, i);
    }
  }

  /** Adds members, or combines their scores with those that they have here. */
  void merge(Rows added, Aggregate aggregate) {
    table.findAll(added.members);
    for (int i = 0; i < added.size(); i++) {
      long ref = added.members.ref(i);
      if (ref == 0) {
        add(added, i);
      } else {
        long score = table.payload(ref);
        Mem.putDouble(score, aggregate.apply(Mem.getDouble(score), added.score(i)));
      }
    }
  }

  void findAll(MemberBatch members, double[] scores) {
    form.findAll(members, scores);
  }

  /** Puts the members in order, after the last has been added. */
  void finish() {
    long size = size();
    if (size < expected) {
      table.trim();
    }
    reserve(0, size * Nodes.LEAF_ENTRY);
    order.ensure(order.size());
    new RowSorter(table, pace).sort(order.address(), order.end());
    for (long done = 0; done < size; done += Tree.FILLED_LEAF) {
      long refs = order.address() + done * RowSorter.ROW + RowSorter.REF;
      form.tree.append(done, refs, RowSorter.ROW, (int) Math.min(Tree.FILLED_LEAF, size - done));
      pace.work(Tree.FILLED_LEAF);
    }
  }

  private void takeRefs(long leaf, double weight) {
    int count = Nodes.count(leaf);
    long row = order.extend((long) count * RowSorter.ROW);
    for (int i = 0; i < count; i++, row += RowSorter.ROW) {
      Mem.putLong(row + RowSorter.REF, Nodes.ref(Nodes.entry(leaf, 0, i)));
    }
    if (weight != 1) {
      weigh(row - (long) count * RowSorter.ROW, row, weight);
    }
    pace.work(count * 4L);
  }

  private void weigh(long from, long to, double weight) {
    for (long row = from; row < to; row += RowSorter.ROW) {
      Mem.putLong(row, table.payload(Mem.getLong(row + RowSorter.REF)));
    }
    for (long row = from; row < to; row += RowSorter.ROW) {
      long score = Mem.getLong(row);
      Mem.putDouble(score, Aggregate.orZero(Mem.getDouble(score) * weight));
    }
  }

  private void add(Rows added, int i) {
    int length = added.length(i);
    long ref = form.addUnordered(added.address(i), length, added.members.hash(i), added.score(i));
    Mem.putLong(order.extend(RowSorter.ROW) + RowSorter.REF, ref);
    longestMember = Math.max(longestMember, length);
  }
}

package io.holdfast.node.value.zset;

import io.holdfast.node.memory.Blocks;
import io.holdfast.node.memory.Mem;
import io.holdfast.node.value.table.MemberBatch;
import io.holdfast.node.value.table.MemberTable;

/**
 * A large sorted set: a {@link MemberTable} whose payloads are scores, in a {@link Tree}'s order.
 */
final class TreeForm implements Form {
  final MemberTable table = new MemberTable(this::follow);
  final Tree tree = new Tree(table);
  private final Path path = tree.path;
  private final MemberBatch doomed = new MemberBatch();
  private long found;

  TreeForm at(Blocks blocks) {
    table.at(blocks);
    return this;
  }

  void create(Blocks empty, long expectedMembers) {
    table.create(empty, expectedMembers);
    tree.create();
  }

  @Override
  public long size() {
    return table.size();
  }

  @Override
  public double find(long address, int length, long hash) {
    found = table.find(address, length, hash);
    return score(found);
  }

  /** Gives the score of each member of a batch, or NaN. */
  void findAll(MemberBatch members, double[] scores) {
    table.findAll(members);
    for (int i = 0; i < members.size(); i++) {
      scores[i] = score(members.ref(i));
    }
  }

  @Override
  public long rankOfFound() {
    path.seekRef(found);
    return path.rank();
  }

  @Override
  public void rescoreFound(long address, int length, double score) {
    path.seekRef(found);
    tree.remove();
    Mem.putDouble(table.payload(found), score);
    path.seek(score, address, length);
    tree.insert(found);
  }

  @Override
  public void removeFound() {
    path.seekRef(found);
    tree.remove();
    table.remove(found);
  }

  @Override
  public void add(long address, int length, long hash, double score) {
    path.seek(score, address, length);
    tree.insert(addUnordered(address, length, hash, score));
  }

  /** Adds a member to the table alone, and returns its ref. */
  long addUnordered(long address, int length, long hash, double score) {
    long ref = table.add(address, length, hash, Double.BYTES);
    Mem.putDouble(table.payload(ref), score);
    return ref;
  }

  @Override
  public long countBefore(double score, long address, int length) {
    path.seek(score, address, length);
    return path.rank();
  }

  @Override
  public void read(long first, int count, Rows out) {
    load(first, count, out.members);
    readScores(out);
  }

  /** Reads the scores of rows that the table has listed. */
  static void readScores(Rows rows) {
    for (int i = 0; i < rows.size(); i++) {
      rows.scores[i] = Mem.getDouble(rows.address(i) + rows.length(i));
    }
  }

  @Override
  public void removeRange(long first, long count) {
    for (long left = count; left > 0; left--) {
      if (left % Rows.MOST == 0) {
        load(first, Rows.MOST, doomed);
        table.touchSlots(doomed);
      }
      // Each ref is read afresh, since a removal can move other records.
      path.seekRank(first);
      long ref = Nodes.ref(path.entry(0));
      tree.remove();
      table.remove(ref);
    }
  }

  private void load(long first, int count, MemberBatch out) {
    out.clear();
    tree.collect(first, count, out);
    table.load(out);
  }

  private double score(long ref) {
    return ref == 0 ? Double.NaN : Mem.getDouble(table.payload(ref));
  }

  private void follow(long from, long to) {
    path.seekRef(from);
    tree.replace(to);
  }
}

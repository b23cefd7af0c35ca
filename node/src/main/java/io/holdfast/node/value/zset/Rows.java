package io.holdfast.node.value.zset;

import io.holdfast.node.value.table.MemberBatch;

/** A few members with their scores. The addresses are good until the store next changes. */
public final class Rows {
  /** The most that can be asked for at once. */
  public static final int MOST = MemberBatch.USUAL;

  final MemberBatch members = new MemberBatch();
  final double[] scores = new double[MemberBatch.CAPACITY];

  public int size() {
    return members.size();
  }

  public long address(int i) {
    return members.address(i);
  }

  public int length(int i) {
    return members.length(i);
  }

  public double score(int i) {
    return scores[i];
  }

  long memberBytes() {
    long bytes = 0;
    for (int i = 0; i < size(); i++) {
      bytes += length(i);
    }
    return bytes;
  }

  /** Drops the rows whose score has been made NaN. */
  void dropMarked() {
    int kept = 0;
    for (int i = 0; i < size(); i++) {
      members.move(i, kept);
      scores[kept] = scores[i];
      kept += Double.isNaN(scores[i]) ? 0 : 1;
    }
    members.truncate(kept);
  }
}

package io.holdfast.node.value.zset;

import io.holdfast.node.store.Entry;
import io.holdfast.node.store.Type;
import io.holdfast.node.value.hash.Dictionary;
import io.holdfast.node.value.table.MemberBatch;
import io.holdfast.node.value.table.MemberTable;
import java.util.Arrays;

/**
 * Reads the inputs of an operation: sorted sets, and plain sets, whose members all score 1. It
 * keeps no address from one call to the next, so the store may make room in between.
 */
final class SourceReader {
  private final SortedSetValue sorted = new SortedSetValue();
  private final Dictionary plain = new Dictionary(Type.SET);
  private final MemberTable table = new MemberTable();

  /**
   * The number of members, which is 0 for an absent key.
   *
   * @throws io.holdfast.node.store.StoreException if the key holds another type
   */
  long size(Entry key) {
    return isPlain(key) ? plain.at(key).size() : sorted.at(key).size();
  }

  /** Reads the next rows of a key that exists, from cursor 0 until it returns 0. */
  long read(Entry key, long cursor, Rows out) {
    if (!isPlain(key)) {
      long left = sorted.at(key).size() - cursor;
      sorted.form().read(cursor, (int) Math.min(left, Rows.MOST), out);
      return left > Rows.MOST ? cursor + Rows.MOST : 0;
    }
    long next = 0;
    if (key.isPacked()) {
      out.members.clear();
      for (plain.at(key).rewind(); plain.next(); ) {
        out.members.add(plain.member(), plain.memberLength());
      }
    } else {
      next = table.at(key.blocks()).scan(cursor, Rows.MOST, out.members);
    }
    Arrays.fill(out.scores, 0, out.size(), 1);
    return next;
  }

  /** Gives the score that each member of a batch has at a key, or NaN. */
  void findAll(Entry key, MemberBatch members, double[] scores) {
    if (!isPlain(key)) {
      sorted.at(key).findAll(members, scores);
    } else if (key.isPacked()) {
      plain.at(key);
      for (int i = 0; i < members.size(); i++) {
        scores[i] = plain.find(members.address(i), members.length(i)) ? 1 : Double.NaN;
      }
    } else {
      table.at(key.blocks()).findAll(members);
      for (int i = 0; i < members.size(); i++) {
        scores[i] = members.ref(i) != 0 ? 1 : Double.NaN;
      }
    }
  }

  private static boolean isPlain(Entry key) {
    return key.exists() && key.type() == Type.SET;
  }
}

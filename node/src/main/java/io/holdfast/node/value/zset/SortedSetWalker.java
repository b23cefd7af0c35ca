package io.holdfast.node.value.zset;

import io.holdfast.node.store.Entry;
import io.holdfast.node.store.Snapshot;
import io.holdfast.node.value.Walker;

/** Lists a sorted set in order, as ZADD takes it. The cursor is a rank. */
public final class SortedSetWalker implements Walker {
  private final SortedSetValue set = new SortedSetValue();

  @Override
  public long walk(Entry entry, long cursor, Words out) {
    long size = set.at(entry).size();
    for (long rank = cursor; rank < size; ) {
      Rows rows = set.read(rank, size - rank);
      for (int i = 0; i < rows.size(); i++) {
        out.score(rows.score(i));
        out.bytes(rows.address(i), rows.length(i));
        if (++rank < size && out.isFull()) {
          return rank;
        }
      }
    }
    return Snapshot.DONE;
  }
}

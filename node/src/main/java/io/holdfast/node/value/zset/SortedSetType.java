package io.holdfast.node.value.zset;

import io.holdfast.node.memory.Hash;
import io.holdfast.node.rdb.DumpPayload;
import io.holdfast.node.rdb.RdbType;
import io.holdfast.node.rdb.Slice;
import io.holdfast.node.rdb.ValueVisitor;
import io.holdfast.node.store.Entry;
import io.holdfast.node.store.Snapshot;
import io.holdfast.node.value.Elements;
import io.holdfast.node.value.Fingerprint;
import io.holdfast.node.value.Recipe;
import io.holdfast.node.value.ValueBuilder;
import io.holdfast.node.value.ValueType;

/** A sorted set is rebuilt by ZADD, in order. The cursor is a rank. */
public final class SortedSetType implements ValueType {
  private final SortedSetValue set = new SortedSetValue();
  private final Slice slice = new Slice();

  @Override
  public String encoding(Entry entry) {
    return entry.isPacked() ? "listpack" : "skiplist";
  }

  @Override
  public Waking waking() {
    return Waking.IN_TURN;
  }

  @Override
  public long rebuild(Entry entry, long cursor, Recipe out) {
    out.command("ZADD");
    return walk(entry, cursor, out);
  }

  @Override
  public long digest(Entry entry, long cursor, Fingerprint out) {
    return walk(entry, cursor, out);
  }

  @Override
  public void dump(Entry entry, ValueVisitor out) {
    out.begin(RdbType.SORTED_SET);
    long size = set.at(entry).size();
    for (long rank = 0; rank < size; ) {
      Rows rows = set.read(rank, size - rank);
      for (int i = 0; i < rows.size(); i++, rank++) {
        out.member(slice.set(rows.address(i), rows.length(i)), rows.score(i));
      }
    }
    out.end();
  }

  @Override
  public boolean restores(RdbType kind) {
    return kind == RdbType.SORTED_SET;
  }

  @Override
  public long bytesToRestore(DumpPayload.Summary payload) {
    return payload.bytes() + payload.elements() * Draft.MEMBER_OVERHEAD;
  }

  @Override
  public ValueBuilder restore(Entry absent, DumpPayload.Summary payload) {
    set.at(absent).expect(payload.elements());
    return new ValueBuilder() {
      @Override
      public void member(Slice member, double score) {
        long address = member.address();
        set.add(address, member.length(), Hash.of(address, member.length()), score);
      }
    };
  }

  private long walk(Entry entry, long cursor, Elements out) {
    long size = set.at(entry).size();
    for (long rank = cursor; rank < size; ) {
      Rows rows = set.read(rank, size - rank);
      for (int i = 0; i < rows.size(); i++) {
        out.score(rows.score(i));
        out.bytes(rows.address(i), rows.length(i));
        out.endElement();
        if (++rank < size && out.isFull()) {
          return rank;
        }
      }
    }
    return Snapshot.DONE;
  }
}

package io.holdfast.node.value.list;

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

/** A list is rebuilt by RPUSH, from head to tail. */
public final class ListType implements ValueType {
  /** About what a cell takes beyond its bytes, with a share of its chunk. */
  private static final int ELEMENT_OVERHEAD = 4;

  private final ListValue list = new ListValue();
  private final Slice slice = new Slice();

  @Override
  public String encoding(Entry entry) {
    return entry.isPacked() ? "listpack" : "quicklist";
  }

  @Override
  public Waking waking() {
    return Waking.IN_TURN;
  }

  @Override
  public long rebuild(Entry entry, long cursor, Recipe out) {
    out.command("RPUSH");
    return walk(entry, cursor, out);
  }

  @Override
  public long digest(Entry entry, long cursor, Fingerprint out) {
    out.ordered(1);
    return walk(entry, cursor, out);
  }

  @Override
  public void dump(Entry entry, ValueVisitor out) {
    out.begin(RdbType.LIST);
    list.at(entry).resume(0);
    out.element(slice.set(list.address(), list.length()));
    while (!list.isAtTail()) {
      list.step(true);
      out.element(slice.set(list.address(), list.length()));
    }
    out.end();
  }

  @Override
  public boolean restores(RdbType kind) {
    return kind == RdbType.LIST;
  }

  @Override
  public long bytesToRestore(DumpPayload.Summary payload) {
    return payload.bytes() + payload.elements() * ELEMENT_OVERHEAD;
  }

  @Override
  public ValueBuilder restore(Entry absent, DumpPayload.Summary payload) {
    list.at(absent);
    return new ValueBuilder() {
      @Override
      public void element(Slice element) {
        list.push(false, element.address(), element.length());
      }
    };
  }

  private long walk(Entry entry, long cursor, Elements out) {
    list.at(entry).resume(cursor);
    do {
      out.bytes(list.address(), list.length());
      out.endElement();
      if (list.isAtTail()) {
        return Snapshot.DONE;
      }
      list.step(true);
    } while (!out.isFull());
    return list.position();
  }
}

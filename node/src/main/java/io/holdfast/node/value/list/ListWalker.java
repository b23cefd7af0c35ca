package io.holdfast.node.value.list;

import io.holdfast.node.store.Entry;
import io.holdfast.node.store.Snapshot;
import io.holdfast.node.value.Walker;

/** Lists a list from head to tail, as RPUSH takes it. */
public final class ListWalker implements Walker {
  private final ListValue list = new ListValue();

  @Override
  public long walk(Entry entry, long cursor, Words out) {
    list.at(entry).resume(cursor);
    do {
      out.bytes(list.address(), list.length());
      if (list.isAtTail()) {
        return Snapshot.DONE;
      }
      list.step(true);
    } while (!out.isFull());
    return list.position();
  }
}

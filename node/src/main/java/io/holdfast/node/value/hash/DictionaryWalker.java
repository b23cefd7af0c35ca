package io.holdfast.node.value.hash;

import io.holdfast.node.store.Entry;
import io.holdfast.node.store.Snapshot;
import io.holdfast.node.store.Type;
import io.holdfast.node.value.Walker;
import io.holdfast.node.value.table.MemberBatch;

/** Lists a hash as HSET takes it, or a set as SADD does. The order differs from node to node. */
public final class DictionaryWalker implements Walker {
  /** A part overruns by at most one step, so larger members are listed one by one. */
  private static final int SMALL_MEMBER = 256;

  private final Dictionary dictionary;
  private final boolean hasValues;

  public DictionaryWalker(Type type) {
    this.dictionary = new Dictionary(type);
    this.hasValues = type == Type.HASH;
  }

  @Override
  public long walk(Entry entry, long cursor, Words out) {
    long size = dictionary.at(entry).size();
    int step = entry.bytes() / size <= SMALL_MEMBER ? MemberBatch.USUAL : 1;
    Runnable write =
        () -> {
          out.bytes(dictionary.member(), dictionary.memberLength());
          if (hasValues) {
            out.bytes(dictionary.value(), dictionary.valueLength());
          }
        };
    long next = cursor;
    do {
      next = dictionary.scan(next, step, write);
    } while (next != 0 && !out.isFull());
    return next == 0 ? Snapshot.DONE : next;
  }
}

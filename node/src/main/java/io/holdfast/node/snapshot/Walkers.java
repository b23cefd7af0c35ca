package io.holdfast.node.snapshot;

import io.holdfast.node.store.Type;
import io.holdfast.node.value.Walker;
import io.holdfast.node.value.hash.DictionaryWalker;
import io.holdfast.node.value.list.ListWalker;
import io.holdfast.node.value.zset.SortedSetWalker;

/** The {@link Walker} of each kind of collection. */
public final class Walkers {
  private Walkers() {}

  /** Returns a new walker, for one thread at a time. Keep it to walk many values. */
  public static Walker of(Type type) {
    return switch (type) {
      case HASH, SET -> new DictionaryWalker(type);
      case LIST -> new ListWalker();
      case ZSET -> new SortedSetWalker();
      case STRING -> throw new IllegalArgumentException("a string has no elements");
    };
  }
}

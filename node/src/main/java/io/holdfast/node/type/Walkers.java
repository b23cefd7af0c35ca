package io.holdfast.node.type;

import io.holdfast.node.store.Type;
import io.holdfast.node.type.hash.DictionaryWalker;
import io.holdfast.node.type.list.ListWalker;
import io.holdfast.node.type.zset.SortedSetWalker;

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

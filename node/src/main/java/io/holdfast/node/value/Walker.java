package io.holdfast.node.value;

import io.holdfast.node.store.Entry;
import io.holdfast.node.store.Snapshot;

/** Lists what is in a value, a part at a time, for snapshots and digests. */
public interface Walker {
  /**
   * Takes the words of a value's elements in the order that the command which adds them takes them:
   * field and value for HSET, score and member for ZADD.
   */
  interface Words {
    void bytes(long address, int length);

    void score(double value);

    /** Whether this part is large enough. Ask between elements. */
    boolean isFull();
  }

  /**
   * Lists the next part of a value, the first if the cursor is 0. Between parts the value does not
   * change, though its blocks may move.
   *
   * @return the cursor of the next part, or {@link Snapshot#DONE}
   */
  long walk(Entry entry, long cursor, Words out);
}

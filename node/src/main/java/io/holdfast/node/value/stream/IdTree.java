package io.holdfast.node.value.stream;

import io.holdfast.node.memory.Blocks;

/** A tree whose records start with a {@link StreamId}. */
final class IdTree extends RecordTree {
  private final StreamId sought = new StreamId();

  IdTree(Blocks blocks, int recordBytes) {
    super(blocks, StreamId.BYTES, recordBytes);
  }

  /** Sets the key for the next search. */
  IdTree seek(StreamId id) {
    sought.set(id);
    return this;
  }

  @Override
  int compareSought(long key) {
    return sought.compareAt(key);
  }

  @Override
  void storeSought(long key) {
    sought.store(key);
  }
}

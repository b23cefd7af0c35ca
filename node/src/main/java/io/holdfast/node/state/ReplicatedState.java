package io.holdfast.node.state;

import io.holdfast.node.text.RespWriter;

/**
 * Something besides keys that the log changes, such as the loaded scripts, and that a snapshot must
 * therefore carry. Its methods are called with every partition held.
 */
public interface ReplicatedState {
  /** Writes the commands that build it from nothing. */
  void writeTo(RespWriter out);

  /**
   * The same for a backup, which keeps only the commands that every shard of any cluster may run.
   */
  default void writePortablyTo(RespWriter out) {
    writeTo(out);
  }

  /** Whether the target of a slot move gets a copy with the keys. */
  default boolean followsSlots() {
    return true;
  }

  /** What it adds to a digest, if it is data that users gave. It is 0 when empty. */
  default long fingerprint() {
    return 0;
  }

  void clear();
}

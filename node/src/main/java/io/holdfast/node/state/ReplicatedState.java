package io.holdfast.node.state;

import io.holdfast.node.text.RespWriter;

/**
 * Something besides keys that the log changes, such as the loaded scripts, and that a snapshot must
 * therefore carry. Both methods are called with every partition held.
 */
public interface ReplicatedState {
  /** Writes the commands that build it from nothing. */
  void writeTo(RespWriter out);

  void clear();
}

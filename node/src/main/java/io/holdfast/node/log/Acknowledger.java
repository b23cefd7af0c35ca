package io.holdfast.node.log;

/** Something that replies wait for: a master's replicas, or the node's own disk. */
public interface Acknowledger {
  /**
   * The offset up to which it has the log. It is {@code Long.MAX_VALUE} while nothing need wait for
   * it, and may fall again. Whoever raises it wakes the workers that hold replies.
   */
  long acknowledged();
}

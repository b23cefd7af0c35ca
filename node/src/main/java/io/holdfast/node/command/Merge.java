package io.holdfast.node.command;

/** How the shards' replies to an {@link Flag#EVERY_SHARD} command become one. */
public enum Merge {
  /** Integers are added, arrays are put end to end, and of anything else one that is not nil. */
  BY_TYPE,
  /** Arrays of 0 and 1: an element is 1 if every shard's is. */
  ALL_TRUE,
  /** Lines of memcached's text, of which the last is {@code END}. */
  LINES,
  /** The shards are walked in turn, by the cursor in word 1. */
  CURSOR,
  /**
   * It is refused while there are several shards. Parts go again after a slot has moved, and to run
   * this command twice is not the same as to run it once.
   */
  REFUSED
}

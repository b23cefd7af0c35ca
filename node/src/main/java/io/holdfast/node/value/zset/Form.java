package io.holdfast.node.value.zset;

/**
 * One of the two ways to hold a sorted set. Members are in order of score, then of bytes. A stored
 * score is never NaN or -0.
 */
sealed interface Form permits PackedForm, TreeForm {
  long size();

  /** Returns a member's score, or NaN if it is absent. */
  double find(long address, int length, long hash);

  /** The rank of the member just found. */
  long rankOfFound();

  /** Moves the member just found, whose bytes are given again, to a new score. */
  void rescoreFound(long address, int length, double score);

  void removeFound();

  /** Adds a member that is absent. */
  void add(long address, int length, long hash, double score);

  /** How many members come before this score and member, which need not be in the set. */
  long countBefore(double score, long address, int length);

  /** Reads 1 to {@link Rows#MOST} members, in order. */
  void read(long first, int count, Rows out);

  void removeRange(long first, long count);
}

package io.holdfast.node.value.zset;

/** Members in order, to be read by rank. */
public interface Ranked {
  long size();

  /** Reads members from a rank on, in order: at least one, and at most {@link Rows#MOST}. */
  Rows read(long first, long most);

  /**
   * Reads the batch that comes after {@code done} members of a range, walked in either direction.
   */
  default Rows readNext(long first, long count, long done, boolean backwards) {
    long most = Math.min(count - done, Rows.MOST);
    return read(first + (backwards ? count - done - most : done), most);
  }
}

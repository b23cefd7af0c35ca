package io.holdfast.ops.load;

/**
 * A place in a source's changes, with all that is needed to go on from there.
 *
 * @param history the source's replication id, or empty
 * @param offset rises with every command; negative until the source's snapshot has ended
 * @param database the one that the source had selected
 * @param time on the source's clock, and no later than any change that follows
 */
public record Cursor(String history, long offset, int database, long time) {
  static final Cursor START = new Cursor("", Long.MIN_VALUE, 0, 0);

  public boolean isInSnapshot() {
    return offset < 0;
  }
}

package io.holdfast.chaos.sim;

/**
 * A store's contents: the sequence of writes applied to it. Every read sees the whole sequence, so
 * any lost, repeated or reordered write shows.
 */
final class Data {
  static final Data EMPTY = new Data(null, 0, 0);

  private final Data before;
  private final int writes;
  private final long digest;

  private Data(Data before, int writes, long digest) {
    this.before = before;
    this.writes = writes;
    this.digest = digest;
  }

  Data with(long write) {
    return new Data(this, writes + 1, Long.rotateLeft(digest + write, 29) * 0x9E3779B97F4A7C15L);
  }

  int writes() {
    return writes;
  }

  /** Whether this is {@code earlier} followed by any number of writes. */
  boolean includes(Data earlier) {
    Data data = this;
    while (data.writes > earlier.writes) {
      data = data.before;
    }
    return data.writes == earlier.writes && data.digest == earlier.digest;
  }
}

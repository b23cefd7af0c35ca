package io.holdfast.node.exec;

/** The classes of keyspace notification, with their letters in {@code notify-keyspace-events}. */
public enum Notice {
  GENERIC('g'),
  STRING('$'),
  LIST('l'),
  SET('s'),
  HASH('h'),
  ZSET('z'),
  STREAM('t'),
  EXPIRED('x'),
  EVICTED('e'),
  NEW('n'),
  MISS('m');

  private final char letter;

  Notice(char letter) {
    this.letter = letter;
  }

  public char letter() {
    return letter;
  }
}

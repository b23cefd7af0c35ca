package io.holdfast.client;

/** When a write is to happen. The server refuses one that its command does not have. */
public enum Condition {
  /** Only if there is no such key, field, member or expiry yet: {@code NX}. */
  IF_ABSENT("NX"),
  /** Only if there is one already: {@code XX}. */
  IF_PRESENT("XX"),
  /** Only if the new score or expiry is greater: {@code GT}. It lets a new member in. */
  IF_GREATER("GT"),
  /** Only if the new score or expiry is less: {@code LT}. It lets a new member in. */
  IF_LESS("LT");

  final String word;

  Condition(String word) {
    this.word = word;
  }
}

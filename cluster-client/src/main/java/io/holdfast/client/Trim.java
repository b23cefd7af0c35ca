package io.holdfast.client;

import java.util.List;

/** Which of a stream's oldest entries to drop. Each method returns a changed copy. */
public final class Trim {
  /** Drops nothing. */
  public static final Trim NONE = new Trim(Words.of());

  private final Words words;

  private Trim(Words words) {
    this.words = words;
  }

  /** Keeps the newest {@code length} entries. */
  public static Trim maxLength(long length) {
    return new Trim(Words.of("MAXLEN", length));
  }

  /** Keeps the entries from an id on. */
  public static Trim minId(String id) {
    return new Trim(Words.of("MINID", id));
  }

  /** Lets the server keep a few more, where that is quicker. */
  public Trim roughly() {
    List<Object> exact = words.list();
    return exact.size() == 2 ? new Trim(Words.of(exact.get(0), "~", exact.get(1))) : this;
  }

  /** Trims {@link #roughly}, and drops at most {@code limit} entries at a time. */
  public Trim roughly(long limit) {
    return equals(NONE) ? this : new Trim(roughly().words.and("LIMIT", limit));
  }

  void addTo(Command command) {
    command.words(words.list());
  }
}

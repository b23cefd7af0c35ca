package io.holdfast.client;

/** How to sort a collection. Each method returns a changed copy. */
public final class Sort {
  /** By numeric value, lowest first. */
  public static final Sort NUMERIC = new Sort(Words.of());

  /** As text. */
  public static final Sort ALPHABETIC = new Sort(Words.of("ALPHA"));

  private final Words words;

  private Sort(Words words) {
    this.words = words;
  }

  /** Puts the highest first. */
  public Sort descending() {
    return new Sort(words.and("DESC"));
  }

  /** Skips {@code offset} elements, and keeps up to {@code count}. */
  public Sort limit(long offset, long count) {
    return new Sort(words.and("LIMIT", offset, count));
  }

  /** Compares the values of other keys, named by a pattern whose star stands for the element. */
  public Sort by(String pattern) {
    return new Sort(words.and("BY", pattern));
  }

  /**
   * Gives the value of another key for each element; {@code #} is the element. It may be repeated.
   */
  public Sort get(String pattern) {
    return new Sort(words.and("GET", pattern));
  }

  void addTo(Command command) {
    command.words(words.list()).reachingOtherKeys();
  }
}

package io.holdfast.ops.config;

import java.util.Collection;
import java.util.Comparator;
import java.util.Optional;
import java.util.stream.IntStream;

/** Guesses which name a mistyped word stood for. */
public final class Spelling {
  private Spelling() {}

  /** "; did you mean X?" if a name is close to {@code word}, or else "; " and {@code otherwise}. */
  public static String hint(String word, Collection<String> names, String otherwise) {
    return "; " + closest(word, names).map(name -> "did you mean " + name + "?").orElse(otherwise);
  }

  static Optional<String> closest(String word, Collection<String> names) {
    return names.stream()
        .filter(name -> distance(word, name) <= 2 || (word.length() > 3 && name.startsWith(word)))
        .min(Comparator.<String>comparingInt(name -> distance(word, name)).thenComparing(n -> n));
  }

  /** Levenshtein's distance, a row at a time. */
  private static int distance(String from, String to) {
    int[] row = IntStream.rangeClosed(0, to.length()).toArray();
    for (int i = 0; i < from.length(); i++) {
      int diagonal = row[0]++;
      for (int j = 0; j < to.length(); j++) {
        int replace = diagonal + (from.charAt(i) == to.charAt(j) ? 0 : 1);
        diagonal = row[j + 1];
        row[j + 1] = Math.min(replace, Math.min(row[j], row[j + 1]) + 1);
      }
    }
    return row[to.length()];
  }
}

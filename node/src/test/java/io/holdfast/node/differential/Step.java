package io.holdfast.node.differential;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.stream.Collectors.joining;

import io.holdfast.client.ServerConnection;
import io.holdfast.protocol.resp.Resp;
import java.util.List;

/** One command, with its words in Latin-1, and how its replies are to be compared. */
record Step(List<String> words, Comparison comparison) {
  private static final int LONGEST_QUOTED = 100;
  private static final int ERROR_OPENING = 16;

  static Step of(Comparison comparison, String... words) {
    return new Step(List.of(words), comparison);
  }

  static List<Resp> run(List<Step> steps, ServerConnection server) {
    return server.pipeline(
        steps.stream()
            .map(step -> step.words.stream().map(word -> word.getBytes(ISO_8859_1)).toList())
            .toList());
  }

  boolean agree(Resp one, Resp other) {
    if (one instanceof Resp.Err a && other instanceof Resp.Err b) {
      // An error that quotes a word cuts it short: Redis at a zero byte, Holdfast at a length.
      return unnamed(a).equals(unnamed(b))
          || (words.stream().anyMatch(w -> w.contains("\0") || w.length() > LONGEST_QUOTED)
              && quotes(a)
              && a.message().regionMatches(0, b.message(), 0, ERROR_OPENING));
    }
    return one.getClass() == other.getClass() && comparison.agree(one, other);
  }

  /** Holdfast names the unknown command that a script called, and Redis does not. */
  private static String unnamed(Resp.Err error) {
    return error.message().replaceFirst("(?s)(command called from script): '.*'", "$1");
  }

  private static boolean quotes(Resp.Err error) {
    return error
        .message()
        .matches("(?s)(ERR (unknown|Unsupported option|Syntax error in)|NOGROUP).*");
  }

  @Override
  public String toString() {
    return words.stream()
        .map(word -> word.length() > 40 ? word.charAt(0) + "*" + word.length() : word)
        .map(word -> word.matches("[!-~]+") ? word : "'" + escape(word) + "'")
        .collect(joining(" "));
  }

  static String escape(String word) {
    return word.chars()
        .mapToObj(c -> c >= ' ' && c <= '~' ? Character.toString(c) : "\\x%02x".formatted(c))
        .collect(joining());
  }
}

package io.holdfast.node.stats;

import io.holdfast.node.command.Args;
import io.holdfast.node.command.Command;
import io.holdfast.node.command.Flag;
import java.util.ArrayList;
import java.util.List;

/** A request as others may see it: cut to size, and with no secret. */
final class ShownRequest {
  /** See {@link Flag#BINARY_OPTIONS}. */
  private static final int OPTIONS = 2;

  private ShownRequest() {}

  /** Any command that logs in or administers may carry a password, so none shows its arguments. */
  static List<String> of(Command command, Args args, int mostWords, int longestWord) {
    boolean secret = command.is(Flag.NO_AUTH) || command.is(Flag.ADMIN);
    int nameWords = command.nameWords();
    int shown = args.count() > mostWords ? mostWords - 1 : args.count();
    List<String> words = new ArrayList<>();
    for (int i = 0; i < shown; i++) {
      if (command.is(Flag.BINARY_OPTIONS) && (i == OPTIONS || args.length(i) == 0)) {
        continue;
      }
      int cut = args.length(i) - longestWord;
      words.add(
          secret && i >= nameWords
              ? "(redacted)"
              : args.text(i, longestWord) + (cut > 0 ? "... (" + cut + " more bytes)" : ""));
    }
    if (shown < args.count()) {
      words.add("... (" + (args.count() - shown) + " more arguments)");
    }
    return words;
  }
}

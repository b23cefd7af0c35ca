package io.holdfast.node.commands.hashes;

import io.holdfast.node.command.Args;
import io.holdfast.node.command.CommandException;

/** The end of a command that goes {@code FIELDS count field...}. */
final class FieldList {
  private FieldList() {}

  /** The position of FIELDS, which comes after any options. */
  static int keyword(Args args, int from) {
    for (int i = from; i < args.count() - 1; i++) {
      if (args.is(i, "fields")) {
        return i;
      }
    }
    throw mismatch();
  }

  /** Checks the count that follows the keyword, and returns the position of the first field. */
  static int first(Args args, int keyword, int wordsPerField) {
    if (!isCounted(args, keyword, wordsPerField)) {
      throw mismatch();
    }
    return keyword + 2;
  }

  static boolean isCounted(Args args, int keyword, int wordsPerField) {
    long count = args.integer(keyword + 1);
    int words = args.count() - keyword - 2;
    return count > 0 && words % wordsPerField == 0 && count == words / wordsPerField;
  }

  private static CommandException mismatch() {
    return CommandException.error(
        "numfields should be greater than 0 and match the provided number of fields");
  }
}

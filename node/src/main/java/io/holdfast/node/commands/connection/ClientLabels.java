package io.holdfast.node.commands.connection;

import io.holdfast.node.command.Args;
import io.holdfast.node.command.CommandException;

/** Checks what clients call themselves, since CLIENT LIST prints it between blanks. */
final class ClientLabels {
  static final int LONGEST = 1024;

  private ClientLabels() {}

  static String name(Args args, int i) {
    return read(args, i, "Client names");
  }

  static String read(Args args, int i, String what) {
    if (args.length(i) > LONGEST) {
      throw CommandException.error(what + " cannot be longer than " + LONGEST + " bytes.");
    }
    String label = args.text(i);
    if (label.chars().anyMatch(c -> c < '!' || c > '~')) {
      throw CommandException.error(
          what + " cannot contain spaces, newlines or special characters.");
    }
    return label;
  }
}

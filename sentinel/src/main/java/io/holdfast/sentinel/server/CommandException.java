package io.holdfast.sentinel.server;

/** Ends a command with an error reply, which starts with its code. */
public final class CommandException extends RuntimeException {
  private static final long serialVersionUID = 1;

  public CommandException(String error) {
    super(error, null, false, false);
  }

  public static CommandException syntax() {
    return new CommandException("ERR syntax error");
  }
}

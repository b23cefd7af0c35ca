package io.holdfast.node.command;

import io.holdfast.node.store.Store;
import io.holdfast.node.store.StoreException;
import java.util.Locale;

/** An error reply. It replaces whatever the command had begun to answer. */
public final class CommandException extends RuntimeException {
  private static final long serialVersionUID = 1;

  /** The message starts with its code, as in {@code "ERR no such key"}. */
  public CommandException(String message) {
    super(message, null, false, false);
  }

  /** A general error: the code is ERR. */
  public static CommandException error(String text) {
    return new CommandException("ERR " + text);
  }

  public static CommandException syntax() {
    return error("syntax error");
  }

  public static CommandException notInteger() {
    return error("value is not an integer or out of range");
  }

  public static CommandException arity(Command command) {
    return error("wrong number of arguments for '" + command.name() + "' command");
  }

  /** For a subcommand whose arity the table cannot express. */
  public static CommandException subcommandSyntax(Args args) {
    return error(
        "unknown subcommand or wrong number of arguments for '%s'. Try %s HELP."
            .formatted(args.excerpt(1), args.excerpt(0).toUpperCase(Locale.ROOT)));
  }

  public static CommandException readOnly() {
    return new CommandException("READONLY You can't write against a read only replica.");
  }

  public static CommandException execAborted(String cause) {
    return new CommandException("EXECABORT Transaction discarded because of: " + cause);
  }

  public static CommandException of(StoreException.Reason reason) {
    return switch (reason) {
      case WRONG_TYPE ->
          new CommandException("WRONGTYPE Operation against a key holding the wrong kind of value");
      case OUT_OF_MEMORY ->
          new CommandException("OOM command not allowed when used memory > 'maxmemory'.");
      case KEY_TOO_LONG -> error("key is longer than " + Store.LONGEST_KEY + " bytes");
      case TOO_MANY_KEYS ->
          error("a command may combine at most " + Store.MOST_OPEN_KEYS + " keys");
    };
  }

  public String text() {
    return String.valueOf(getMessage());
  }
}

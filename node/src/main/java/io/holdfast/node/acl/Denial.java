package io.holdfast.node.acl;

/**
 * Why a user may not run a command, in Redis's words.
 *
 * @param name of the command, key or channel
 * @param position of that name among the request's words
 */
public record Denial(String user, Kind kind, String name, int position) {
  /** What the user lacks. */
  public enum Kind {
    COMMAND,
    KEY,
    CHANNEL
  }

  /** For the user, who is not told which of several keys it was. */
  public String brief() {
    return switch (kind) {
      case COMMAND -> detailed();
      case KEY -> "No permissions to access a key";
      case CHANNEL -> "No permissions to access a channel";
    };
  }

  public String detailed() {
    String deed =
        switch (kind) {
          case COMMAND -> "run the '%s' command";
          case KEY -> "access the '%s' key";
          case CHANNEL -> "access the '%s' channel";
        };
    return "User " + user + " has no permissions to " + deed.formatted(name);
  }

  /** For a queued command whose user has lost a right since. */
  public String atExec() {
    return "NOPERM ACLs rules changed between the moment the transaction was accumulated and the"
        + " EXEC call. This command is no longer allowed for the following reason: no permission"
        + switch (kind) {
          case COMMAND -> " to execute the command or subcommand";
          case KEY -> " to touch the specified keys";
          case CHANNEL -> " to access one of the channels used as arguments";
        };
  }
}

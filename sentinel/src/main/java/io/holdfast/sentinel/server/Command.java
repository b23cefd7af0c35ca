package io.holdfast.sentinel.server;

import java.util.List;

/**
 * A command is declared once: dispatch, argument counts, access and {@code COMMAND} follow from it.
 *
 * @param name in lower case; {@code sentinel|master} for a subcommand
 * @param arity as Redis counts: all words, or the fewest as a negative number
 * @param needsCurrentMap a client acts on the answer, so a sentinel with an outdated map refuses
 */
public record Command(
    String name, int arity, Access access, Handler handler, boolean needsCurrentMap) {
  /** What a client must have shown. */
  public enum Access {
    ANYONE,
    /** The password of an ACL user, which allows finding the masters. */
    USER,
    PASSWORD,
    SECRET
  }

  /** Replies through the session. The arguments are the words after the command's name. */
  public interface Handler {
    void run(Session session, List<String> args);
  }

  public Command(String name, int arity, Handler handler) {
    this(name, arity, Access.USER, handler);
  }

  public Command(String name, int arity, Access access, Handler handler) {
    this(name, arity, access, handler, false);
  }

  public Command needingCurrentMap() {
    return new Command(name, arity, access, handler, true);
  }

  boolean takes(int words) {
    return arity < 0 ? words >= -arity : words == arity;
  }
}

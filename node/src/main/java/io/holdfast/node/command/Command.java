package io.holdfast.node.command;

import java.util.Arrays;
import java.util.List;
import java.util.Locale;

/**
 * One row of the command table. Dispatch, locking, prefetching, replication, COMMAND and the
 * reference page all come from it.
 */
public final class Command {
  /** Does the work, holding the locks of the declared keys. */
  public interface Handler {
    void run(Call call);
  }

  private final String name;
  private final int arity;
  private final Keys keys;
  private final Handler handler;
  private final int flags;
  private final boolean usesStore;

  /**
   * Declares a command.
   *
   * @param name as in {@code "get"}, or {@code "client|list"} for a subcommand
   * @param arity counts the name; if negative, the least
   */
  public Command(String name, int arity, Keys keys, Handler handler, Flag... flags) {
    this.name = name.toLowerCase(Locale.ROOT);
    this.arity = arity;
    this.keys = keys;
    this.handler = handler;
    this.flags = Arrays.stream(flags).mapToInt(Flag::bit).reduce(0, (a, b) -> a | b);
    this.usesStore = keys.any() || is(Flag.WRITE) || is(Flag.MAY_REPLICATE) || is(Flag.WHOLE_STORE);
  }

  public String name() {
    return name;
  }

  public int arity() {
    return arity;
  }

  public Keys keys() {
    return keys;
  }

  public boolean is(Flag flag) {
    return (flags & flag.bit()) != 0;
  }

  public List<Flag> flags() {
    return Arrays.stream(Flag.values()).filter(this::is).toList();
  }

  /** Whether it takes locks, and so must wait for the node to have a role and a lease. */
  public boolean usesStore() {
    return usesStore;
  }

  public boolean accepts(int argumentCount) {
    return arity < 0 ? argumentCount >= -arity : argumentCount == arity;
  }

  Handler handler() {
    return handler;
  }

  @Override
  public String toString() {
    return name;
  }
}

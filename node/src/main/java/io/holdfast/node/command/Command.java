package io.holdfast.node.command;

import java.util.Arrays;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;

/**
 * What the command table declares of one command. Dispatch, locking, prefetching, replication,
 * COMMAND and the reference page all come from it.
 */
public abstract class Command {

  /** How many names there can be. */
  public static final int MOST = 1024;

  private static final int QUICK_BITS = Flag.FAST.bit() | Flag.QUICK.bit();
  private static final Map<String, Integer> NUMBERS = new HashMap<>();

  private final String name;
  private final int arity;
  private final Keys keys;

  private final int flags;
  private final boolean usesStore;
  private final int number;

  /**
   * Declares a command.
   *
   * @param name as in {@code "get"}, or {@code "client|list"} for a subcommand
   * @param arity counts the name; if negative, the least
   */
  protected Command(String name, int arity, Keys keys, Flag... flags) {
    this.name = name.toLowerCase(Locale.ROOT);
    this.number = numberFor(this.name);
    this.arity = arity;
    this.keys = keys;

    this.flags = Arrays.stream(flags).mapToInt(Flag::bit).reduce(0, (a, b) -> a | b);
    this.usesStore = keys.any() || is(Flag.WRITE) || is(Flag.MAY_REPLICATE) || is(Flag.WHOLE_STORE);
  }

  public final String name() {
    return name;
  }

  /** Below {@link #MOST}, and the same for all commands of one name. */
  public final int number() {
    return number;
  }

  /** Whether it costs so little that timing each run would show. */
  public final boolean isQuick() {
    return (flags & QUICK_BITS) != 0;
  }

  public final int arity() {
    return arity;
  }

  public final Keys keys() {
    return keys;
  }

  public final boolean is(Flag flag) {
    return (flags & flag.bit()) != 0;
  }

  /** Whether it can add to the log, by itself or through the commands that it runs. */
  public final boolean mayWrite() {
    return is(Flag.WRITE) || is(Flag.MAY_REPLICATE);
  }

  /** Whether it takes locks, and so must wait for the node to have a role and a lease. */
  public final boolean usesStore() {
    return usesStore;
  }

  public final boolean accepts(int argumentCount) {
    return arity < 0 ? argumentCount >= -arity : argumentCount == arity;
  }

  private static synchronized int numberFor(String name) {
    NUMBERS.putIfAbsent(name, NUMBERS.size());
    return Objects.checkIndex(NUMBERS.get(name), MOST);
  }

  @Override
  public String toString() {
    return name;
  }
}

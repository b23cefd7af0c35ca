package io.holdfast.node.command;

import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;

/**
 * What the command table declares of one command. Dispatch, locking, prefetching, replication,
 * routing, ACLs, COMMAND and the reference page all come from it. Code that would ask which command
 * this is needs a new field or {@link Flag} instead.
 */
public abstract class Command {

  /** How many names there can be. */
  public static final int MOST = 1024;

  private static final long QUICK_BITS = Flag.FAST.bit() | Flag.QUICK.bit();
  private static final Map<String, Integer> NUMBERS = new HashMap<>();

  private final String name;
  private final int arity;
  private final Keys keys;

  private final long flags;
  private final boolean usesStore;
  private final int number;
  private final int level;
  private final Merge merge;
  private final List<String> categories;
  private final DatabaseUse databases;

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
    this.flags = Arrays.stream(flags).mapToLong(Flag::bit).reduce(0, (a, b) -> a | b);
    this.usesStore = keys.any() || is(Flag.WRITE) || is(Flag.MAY_REPLICATE) || is(Flag.WHOLE_STORE);
    this.keys =
        keys.use() != null ? keys : keys.access(mayWrite() ? Access.READ_WRITE : Access.READ);
    this.level = 1;
    this.merge = Merge.BY_TYPE;
    this.categories = List.of();
    boolean usesKeys = is(Flag.READONLY) || is(Flag.WRITE) || (keys.any() && !is(Flag.PUBSUB));
    this.databases = usesKeys ? DatabaseUse.SELECTED : DatabaseUse.NONE;
  }

  /** Copies a declaration, with what few commands need to say. */
  protected Command(
      Command plain, int level, Merge merge, List<String> categories, DatabaseUse databases) {
    if (!CommandInfo.CATEGORIES.containsAll(categories)) {
      throw new IllegalArgumentException(plain + " has an unknown category among " + categories);
    }
    this.name = plain.name;
    this.number = plain.number;
    this.arity = plain.arity;
    this.keys = plain.keys;
    this.flags = plain.flags;
    this.usesStore = plain.usesStore;
    this.level = level;
    this.merge = merge;
    this.categories = categories;
    this.databases = databases;
  }

  public final String name() {
    return name;
  }

  /** How many of a request's words name it: two for a subcommand. */
  public final int nameWords() {
    return name.indexOf('|') < 0 ? 1 : 2;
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

  /** What it does with its keys. */
  public final Keys.Use keyUse() {
    return Objects.requireNonNull(keys.use());
  }

  public final DatabaseUse databases() {
    return databases;
  }

  /** The lowest format level at which a cluster may run it. */
  public final int level() {
    return level;
  }

  public final Merge merge() {
    return merge;
  }

  /** Its ACL categories, or none if they follow from its flags and its family's group. */
  protected final List<String> statedCategories() {
    return categories;
  }

  public final boolean is(Flag flag) {
    return (flags & flag.bit()) != 0;
  }

  /** Whether it can add to the log, by itself or through the commands that it runs. */
  public final boolean mayWrite() {
    return is(Flag.WRITE) || is(Flag.MAY_REPLICATE);
  }

  /** Scripts and transactions are logged as what they did. Nothing else may run from a file. */
  public final boolean isReplayable() {
    return is(Flag.INTERNAL)
        || (mayWrite() && !is(Flag.ADMIN) && !is(Flag.RUNS_QUEUE) && !is(Flag.RUNS_SCRIPT));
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

package io.holdfast.node.command;

import static io.holdfast.node.command.Flag.ADMIN;
import static io.holdfast.node.command.Flag.BLOCKING;
import static io.holdfast.node.command.Flag.DANGEROUS;
import static io.holdfast.node.command.Flag.FAST;
import static io.holdfast.node.command.Flag.INTERNAL;
import static io.holdfast.node.command.Flag.MAY_REPLICATE;
import static io.holdfast.node.command.Flag.READONLY;
import static io.holdfast.node.command.Flag.WRITE;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What COMMAND and the reference page say of one command, or of a word such as CLIENT that only has
 * subcommands.
 */
public record CommandInfo(
    String name, String group, @Nullable Command command, List<CommandInfo> children) {
  /** Every ACL category, in Redis's order. */
  public static final List<String> CATEGORIES =
      List.of(
          ("keyspace read write set sortedset list hash string bitmap hyperloglog geo stream pubsub"
                  + " admin fast slow blocking dangerous connection transaction scripting")
              .split(" "));

  /** Everything that a client may run, by its first word, in alphabetical order. */
  public static List<CommandInfo> of(CommandTable table) {
    Map<String, List<CommandInfo>> byFirstWord = new TreeMap<>();
    for (Family family : table.families()) {
      for (Command command : family.commands()) {
        if (!command.is(INTERNAL)) {
          byFirstWord
              .computeIfAbsent(command.name().split("\\|", 2)[0], _ -> new ArrayList<>())
              .add(new CommandInfo(command.name(), family.group(), command, List.of()));
        }
      }
    }
    return byFirstWord.entrySet().stream().map(e -> gather(e.getKey(), e.getValue())).toList();
  }

  /** The same, with each subcommand after its first word. */
  public static List<CommandInfo> rows(CommandTable table) {
    return of(table).stream().flatMap(CommandInfo::andChildren).toList();
  }

  private static CommandInfo gather(String word, List<CommandInfo> rows) {
    rows.sort(Comparator.comparing(CommandInfo::name));
    CommandInfo first = rows.getFirst();
    return first.name.equals(word)
        ? new CommandInfo(word, first.group, first.command, rows.subList(1, rows.size()))
        : new CommandInfo(word, first.group, null, rows);
  }

  public Stream<CommandInfo> andChildren() {
    return Stream.concat(Stream.of(this), children.stream());
  }

  public int arity() {
    return command == null ? -2 : command.arity();
  }

  public Keys keys() {
    return command == null ? Keys.NONE : command.keys();
  }

  /** Under Redis's names. */
  public List<String> flags() {
    List<String> flags = new ArrayList<>();
    for (Flag flag : Flag.values()) {
      if (flag.isStandard() && flag != MAY_REPLICATE && is(flag)) {
        flags.add(flag.name().toLowerCase(Locale.ROOT));
      }
    }
    if (keys().movable() != null) {
      flags.add("movablekeys");
    }
    return flags;
  }

  /** Its ACL categories, without the @. */
  public List<String> categories() {
    if (command != null && !command.statedCategories().isEmpty()) {
      return command.statedCategories();
    }
    List<String> categories = new ArrayList<>();
    if (is(WRITE)) {
      categories.add("write");
    }
    if (is(READONLY) && !group.equals("scripting")) {
      categories.add("read");
    }
    switch (group) {
      case "generic" -> categories.add("keyspace");
      case "sorted-set" -> categories.add("sortedset");
      case "transactions" -> categories.add("transaction");
      case "server", "cluster" -> {}
      default -> categories.add(group);
    }
    if (is(ADMIN)) {
      categories.add("admin");
    }
    categories.add(is(FAST) ? "fast" : "slow");
    if (is(BLOCKING)) {
      categories.add("blocking");
    }
    if (is(ADMIN) || is(DANGEROUS)) {
      categories.add("dangerous");
    }
    return categories;
  }

  public boolean is(Flag flag) {
    return command != null && command.is(flag);
  }
}

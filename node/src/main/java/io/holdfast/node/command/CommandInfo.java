package io.holdfast.node.command;

import static io.holdfast.node.command.Flag.ADMIN;
import static io.holdfast.node.command.Flag.BLOCKING;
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
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What COMMAND and the reference page say of one command, or of a word such as CLIENT that only has
 * subcommands.
 */
public record CommandInfo(
    String name, String group, @Nullable Command command, List<CommandInfo> children) {
  /** Besides the administrative ones: these can be slow, destroy much or tell of the node. */
  private static final Set<String> DANGEROUS =
      Set.of("flushall", "flushdb", "swapdb", "keys", "info");

  /** Where Redis's categories do not follow from a command's flags and group. */
  private static final Map<String, String> IRREGULAR =
      Map.ofEntries(
          Map.entry("asking", "fast connection"),
          Map.entry("readonly", "fast connection"),
          Map.entry("readwrite", "fast connection"),
          Map.entry("wait", "slow connection"),
          Map.entry("cluster|countkeysinslot", "slow"),
          Map.entry("cluster|getkeysinslot", "slow"),
          Map.entry("memory|help", "slow"),
          Map.entry("pubsub|help", "slow"),
          Map.entry("memory|usage", "read slow"),
          Map.entry("lastsave", "admin fast dangerous"),
          Map.entry("role", "admin fast dangerous"),
          Map.entry("sort", "write set sortedset list slow dangerous"),
          Map.entry("sort_ro", "read set sortedset list slow dangerous"));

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
    if (IRREGULAR.containsKey(name)) {
      return List.of(IRREGULAR.get(name).split(" "));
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
    if (is(ADMIN) || DANGEROUS.contains(name)) {
      categories.add("dangerous");
    }
    return categories;
  }

  public boolean is(Flag flag) {
    return command != null && command.is(flag);
  }
}

package io.holdfast.node.acl;

import io.holdfast.node.command.Access;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The commands that a user may run on certain keys, channels and databases. A user has one such set
 * of rules, and one more for each pair of parentheses. A request must satisfy one of them whole.
 */
public final class Selector {
  static final int READ = 1;
  static final int WRITE = 2;
  static final int BOTH = READ | WRITE;

  private static final Pattern KEYS = Pattern.compile("(?:%([RWrw]+))?~([^\\s\\x00]*)");
  private static final Pattern CHANNELS = Pattern.compile("&[^\\s\\x00]*");

  /** By pattern, a sum of {@link #READ} and {@link #WRITE}. */
  final Map<String, Integer> keys = new LinkedHashMap<>();

  final Set<String> channels = new LinkedHashSet<>();

  /** Such as {@code -@all}, {@code +get}, {@code -client|kill}. Later ones prevail. */
  final List<String> commands = new ArrayList<>(List.of("-@all"));

  /** Null for all. */
  private @Nullable SortedSet<Integer> databases;

  Selector() {}

  /** The rights that a key's pattern must have. With none, any pattern that matches will do. */
  static int rightsFor(Access access) {
    return (access.reads() ? READ : 0) | (access.writes() ? WRITE : 0);
  }

  /** See {@link Rules#apply}. */
  void apply(String rule, Predicate<String> exists) {
    String word = rule.toLowerCase(Locale.ROOT);
    switch (word) {
      case "" -> {}
      case "allkeys" -> allowKeys("~*");
      case "resetkeys" -> keys.clear();
      case "allchannels" -> allowChannels("&*");
      case "resetchannels" -> channels.clear();
      case "allcommands" -> addCommands("+@all", exists);
      case "nocommands" -> addCommands("-@all", exists);
      case "alldbs" -> databases = null;
      case "resetdbs" -> databases = new TreeSet<>();
      default -> {
        switch (rule.charAt(0)) {
          case '~', '%' -> allowKeys(rule);
          case '&' -> allowChannels(rule);
          case '+', '-' -> addCommands(word, exists);
          default -> databases = databasesIn(word);
        }
      }
    }
  }

  private static SortedSet<Integer> databasesIn(String rule) {
    if (!rule.startsWith("db=")) {
      throw syntax();
    }
    SortedSet<Integer> numbers = new TreeSet<>();
    for (String number : rule.substring("db=".length()).split(",", -1)) {
      if (!number.matches("\\d{1,9}")) {
        throw syntax();
      }
      numbers.add(Integer.valueOf(number));
    }
    return numbers;
  }

  private void allowKeys(String rule) {
    Matcher parts = KEYS.matcher(rule);
    if (!parts.matches()) {
      throw syntax();
    }
    if (!rule.equals("~*") && keys.getOrDefault("*", 0) == BOTH) {
      throw afterStar("allkeys", "resetkeys", "patterns");
    }
    String letters = parts.group(1) == null ? "RW" : parts.group(1).toUpperCase(Locale.ROOT);
    int uses = (letters.contains("R") ? READ : 0) | (letters.contains("W") ? WRITE : 0);
    if (keys.merge(parts.group(2), uses, (a, b) -> a | b) == BOTH && parts.group(2).equals("*")) {
      keys.keySet().retainAll(Set.of("*"));
    }
  }

  private void allowChannels(String rule) {
    if (!CHANNELS.matcher(rule).matches()) {
      throw syntax();
    } else if (rule.equals("&*")) {
      channels.clear();
    } else if (channels.contains("*")) {
      throw afterStar("allchannels", "resetchannels", "channels");
    }
    channels.add(rule.substring(1));
  }

  private void addCommands(String rule, Predicate<String> exists) {
    String name = rule.substring(1);
    if (name.equals("@all")) {
      commands.clear();
    } else if (exists.test(name)) {
      commands.removeIf(old -> old.substring(1).equals(name) || old.startsWith(name + "|", 1));
    } else {
      throw new IllegalArgumentException("Unknown command or category name in ACL");
    }
    commands.add(rule);
  }

  private static IllegalArgumentException syntax() {
    return new IllegalArgumentException("Syntax error");
  }

  private static IllegalArgumentException afterStar(String all, String reset, String what) {
    return new IllegalArgumentException(
        "Adding a pattern after the * pattern (or the '%s' flag) is not valid and does not have any effect. Try '%s' to start with an empty list of %s"
            .formatted(all, reset, what));
  }

  public String describeKeys() {
    return keys.entrySet().stream()
        .map(
            key ->
                switch (key.getValue()) {
                      case READ -> "%R~";
                      case WRITE -> "%W~";
                      default -> "~";
                    }
                    + key.getKey())
        .collect(Collectors.joining(" "));
  }

  public String describeChannels() {
    return channels.stream().map(pattern -> "&" + pattern).collect(Collectors.joining(" "));
  }

  public String describeCommands() {
    return String.join(" ", commands);
  }

  public boolean limitsDatabases() {
    return databases != null;
  }

  boolean allowsDatabase(int db) {
    return databases == null || databases.contains(db);
  }

  /** Empty unless it lists some. */
  public String describeDatabases() {
    return databases == null || databases.isEmpty()
        ? ""
        : databases.stream().map(String::valueOf).collect(Collectors.joining(",", "db=", ""));
  }

  /** Its last word is always a rule for commands. */
  @Override
  public String toString() {
    return Stream.of(
            describeKeys(),
            channels.contains("*") ? "" : "resetchannels",
            describeChannels(),
            databases != null && databases.isEmpty() ? "resetdbs" : describeDatabases(),
            describeCommands())
        .filter(part -> !part.isEmpty())
        .collect(Collectors.joining(" "));
  }
}

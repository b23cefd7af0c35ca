package io.holdfast.node.acl;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.holdfast.node.command.Access;
import io.holdfast.protocol.cluster.Accounts;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * A user's rules, as ACL SETUSER edits them. {@link #toString} is the form in which they are listed
 * and stored, and applying its words to a new user gives the same rules. Text is Latin-1.
 */
public final class Rules {
  static final int READ = 1;
  static final int WRITE = 2;
  static final int BOTH = READ | WRITE;

  private static final Pattern KEYS = Pattern.compile("(?:%([RWrw]+))?~([^\\s\\x00]*)");
  private static final Pattern CHANNELS = Pattern.compile("&[^\\s\\x00]*");

  private boolean on;
  private boolean noPassword;
  private final Set<String> hashes = new LinkedHashSet<>();

  /** By pattern, a sum of {@link #READ} and {@link #WRITE}. */
  final Map<String, Integer> keys = new LinkedHashMap<>();

  final Set<String> channels = new LinkedHashSet<>();

  /** Such as {@code -@all}, {@code +get}, {@code -client|kill}. Later ones prevail. */
  final List<String> commands = new ArrayList<>(List.of("-@all"));

  /** The rights that a key's pattern must have. With none, any pattern that matches will do. */
  static int rightsFor(Access access) {
    return (access.reads() ? READ : 0) | (access.writes() ? WRITE : 0);
  }

  /** Reads stored rules, which a later release may have written for commands unknown here. */
  public static Rules parse(String stored) {
    Rules rules = new Rules();
    for (String rule : stored.split(" ", -1)) {
      rules.apply(rule, _ -> true);
    }
    return rules;
  }

  /**
   * Applies one rule.
   *
   * @param exists tells the names of commands, subcommands and {@code @}categories
   * @throws IllegalArgumentException with Redis's reason
   */
  public void apply(String rule, Predicate<String> exists) {
    switch (rule.toLowerCase(Locale.ROOT)) {
      case "on" -> on = true;
      case "off" -> on = false;
      case "nopass" -> dropPasswords(true);
      case "resetpass" -> dropPasswords(false);
      case "allkeys" -> allowKeys("~*");
      case "resetkeys" -> keys.clear();
      case "allchannels" -> allowChannels("&*");
      case "resetchannels" -> channels.clear();
      case "allcommands" -> addCommands("+@all", exists);
      case "nocommands" -> addCommands("-@all", exists);
      case "reset" ->
          Stream.of("off", "resetpass", "resetkeys", "resetchannels", "nocommands")
              .forEach(part -> apply(part, exists));
      // Redis lists these, so they come with rules copied from it. Nothing here depends on them.
      case "", "sanitize-payload", "skip-sanitize-payload", "clearselectors" -> {}
      default -> applyMarked(rule, exists);
    }
  }

  private void applyMarked(String rule, Predicate<String> exists) {
    String rest = rule.substring(1);
    switch (rule.charAt(0)) {
      case '>' -> addHash(Accounts.hash(rest.getBytes(ISO_8859_1)));
      case '#' -> addHash(checkedHash(rest));
      case '<' -> removeHash(Accounts.hash(rest.getBytes(ISO_8859_1)));
      case '!' -> removeHash(checkedHash(rest));
      case '~', '%' -> allowKeys(rule);
      case '&' -> allowChannels(rule);
      case '+', '-' -> addCommands(rule.toLowerCase(Locale.ROOT), exists);
      case '(' -> throw new IllegalArgumentException("Holdfast has no selectors");
      default -> throw syntax();
    }
  }

  private void dropPasswords(boolean needsNone) {
    hashes.clear();
    noPassword = needsNone;
  }

  private void addHash(String hash) {
    hashes.add(hash);
    noPassword = false;
  }

  private void removeHash(String hash) {
    if (!hashes.remove(hash)) {
      throw new IllegalArgumentException(
          "The password you are trying to remove from the user does not exist");
    }
  }

  private static String checkedHash(String hash) {
    if (!hash.matches("[0-9a-f]{64}")) {
      throw new IllegalArgumentException(
          "The password hash must be exactly 64 characters and contain only lowercase hexadecimal"
              + " characters");
    }
    return hash;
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

  public List<String> flags() {
    return Stream.of(on ? "on" : "off", noPassword ? "nopass" : "", "sanitize-payload")
        .filter(flag -> !flag.isEmpty())
        .toList();
  }

  public List<String> hashes() {
    return List.copyOf(hashes);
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

  @Override
  public String toString() {
    List<String> parts = new ArrayList<>(flags());
    hashes.forEach(hash -> parts.add("#" + hash));
    parts.add(describeKeys());
    parts.add(channels.contains("*") ? "" : "resetchannels");
    parts.add(describeChannels());
    parts.add(describeCommands());
    parts.removeIf(String::isEmpty);
    return String.join(" ", parts);
  }
}

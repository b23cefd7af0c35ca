package io.holdfast.node.acl;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.holdfast.protocol.cluster.Accounts;
import io.holdfast.protocol.cluster.FormatLevel;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * A user's rules, as ACL SETUSER edits them. {@link #toString} is the form in which they are listed
 * and stored, and {@link #parse} reads it. Text is Latin-1.
 */
public final class Rules {
  /** A request may be checked against each. */
  private static final int MOST_SELECTORS = 256;

  private boolean on;
  private boolean noPassword;
  private final Set<String> hashes = new LinkedHashSet<>();
  private Selector root = new Selector();
  private final List<Selector> selectors = new ArrayList<>();

  /** Reads stored rules, which a later release may have written for commands unknown here. */
  public static Rules parse(String stored) {
    Rules rules = new Rules();
    // A pattern may end with a parenthesis too, but a stored selector ends with a command.
    join(List.of(stored.split(" ", -1)), word -> word.startsWith("+") || word.startsWith("-"))
        .forEach(rule -> rules.apply(rule, _ -> true));
    return rules;
  }

  /**
   * Makes one rule of each selector that came as several words.
   *
   * @throws IllegalArgumentException with Redis's reason
   */
  public static List<String> join(List<String> words) {
    return join(words, _ -> true);
  }

  private static List<String> join(List<String> words, Predicate<String> mayEndSelector) {
    List<String> rules = new ArrayList<>();
    for (int first = 0, last = 0; first < words.size(); first = ++last) {
      while (words.get(first).startsWith("(")
          && !(words.get(last).endsWith(")") && mayEndSelector.test(words.get(last)))) {
        if (++last == words.size()) {
          throw new IllegalArgumentException(
              "Unmatched parenthesis in acl selector starting at '" + words.get(first) + "'.");
        }
      }
      rules.add(String.join(" ", words.subList(first, last + 1)));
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
      case "clearselectors" -> selectors.clear();
      case "reset" -> {
        on = false;
        dropPasswords(false);
        root = new Selector();
        selectors.clear();
      }
      // Redis lists these, so they come with rules copied from it. Nothing here depends on them.
      case "", "sanitize-payload", "skip-sanitize-payload" -> {}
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
      case '(' -> addSelector(rest.substring(0, rest.length() - 1), exists);
      default -> root.apply(rule, exists);
    }
  }

  private void addSelector(String words, Predicate<String> exists) {
    if (selectors.size() == MOST_SELECTORS) {
      throw new IllegalArgumentException("A user may have " + MOST_SELECTORS + " selectors");
    }
    Selector selector = new Selector();
    for (String rule : words.split(" ", -1)) {
      selector.apply(rule, exists);
    }
    selectors.add(selector);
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

  public List<String> flags() {
    return Stream.of(on ? "on" : "off", noPassword ? "nopass" : "", "sanitize-payload")
        .filter(flag -> !flag.isEmpty())
        .toList();
  }

  public List<String> hashes() {
    return List.copyOf(hashes);
  }

  /** The rules outside any parentheses. */
  public Selector root() {
    return root;
  }

  public List<Selector> selectors() {
    return List.copyOf(selectors);
  }

  /** The format level of the nodes that can enforce these rules. */
  public int level() {
    return selectors.isEmpty() && !root.limitsDatabases() ? FormatLevel.FIRST : FormatLevel.SECOND;
  }

  @Override
  public String toString() {
    List<String> parts = new ArrayList<>(flags());
    hashes.forEach(hash -> parts.add("#" + hash));
    parts.add(root.toString());
    selectors.forEach(selector -> parts.add("(" + selector + ")"));
    return String.join(" ", parts);
  }
}

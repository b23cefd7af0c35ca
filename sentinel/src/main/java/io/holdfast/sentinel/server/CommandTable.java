package io.holdfast.sentinel.server;

import static java.util.stream.Collectors.joining;

import io.holdfast.protocol.resp.Resp;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Finds a request's command, checks that it may run, and describes the commands to clients. */
public final class CommandTable {
  private static final int MAX_ECHOED_CHARS = 128;
  private static final Set<String> WHILE_SUBSCRIBED =
      Set.of("subscribe", "psubscribe", "unsubscribe", "punsubscribe", "ping", "quit");

  private final NavigableMap<String, Command> commands = new TreeMap<>();
  private final Supplier<@Nullable String> whyOutdated;

  /** {@code whyOutdated} gives null while clients may be shown the map. */
  public CommandTable(List<List<Command>> families, Supplier<@Nullable String> whyOutdated) {
    this.whyOutdated = whyOutdated;
    families.forEach(family -> family.forEach(this::add));
    add(new Command("command", 1, (session, _) -> session.reply(describe(names()))));
    add(new Command("command|count", 2, (session, _) -> session.reply(names().size())));
    add(new Command("command|list", 2, (session, _) -> session.reply(commands.keySet())));
    add(new Command("command|docs", -2, (session, _) -> session.reply(Map.of())));
    add(
        new Command(
            "command|info",
            -2,
            (session, args) -> session.reply(describe(args.isEmpty() ? names() : args))));
    for (String name : names()) {
      if (!subcommands(name).isEmpty()) {
        add(new Command(name + "|help", 2, (session, _) -> session.reply(help(name))));
      }
    }
  }

  private void add(Command command) {
    commands.put(command.name(), command);
  }

  void run(Session session, List<String> words) {
    String name = lower(words.getFirst());
    boolean nested = words.size() > 1 && !subcommands(name).isEmpty();
    Command command =
        name.contains("|") ? null : commands.get(nested ? name + "|" + lower(words.get(1)) : name);
    if (command == null || command.access() != Command.Access.ANYONE) {
      session.require(Command.Access.USER);
    }
    if (command == null) {
      throw unknown(name, words);
    }
    if (!command.takes(words.size())) {
      throw wrongArity(command.name());
    }
    if (session.onlyListens() && !WHILE_SUBSCRIBED.contains(name)) {
      throw new CommandException(
          "ERR Can't execute '"
              + command.name()
              + "': only (P|S)SUBSCRIBE / (P|S)UNSUBSCRIBE / PING / QUIT / RESET are allowed in"
              + " this context");
    }
    session.require(command.access());
    String outdated = command.needsCurrentMap() ? whyOutdated.get() : null;
    if (outdated != null) {
      // LOADING is the one code on which redis-py goes on to the next sentinel.
      throw new CommandException("LOADING this sentinel's map may be out of date: " + outdated);
    }
    command.handler().run(session, words.subList(nested ? 2 : 1, words.size()));
  }

  private CommandException unknown(String name, List<String> words) {
    if (subcommands(name).isEmpty()) {
      String args = words.stream().skip(1).map(word -> "'" + word + "' ").collect(joining());
      return new CommandException(
          "ERR unknown command '%s', with args beginning with: %s"
              .formatted(shorten(words.getFirst()), shorten(args)));
    }
    return words.size() == 1
        ? wrongArity(name)
        : new CommandException(
            "ERR unknown subcommand '%s'. Try %s HELP."
                .formatted(shorten(words.get(1)), name.toUpperCase(Locale.ROOT)));
  }

  private static CommandException wrongArity(String name) {
    return new CommandException("ERR wrong number of arguments for '" + name + "' command");
  }

  private List<String> names() {
    return commands.keySet().stream().map(name -> name.split("\\|", 2)[0]).distinct().toList();
  }

  private Set<String> subcommands(String name) {
    return commands.subMap(name + "|", name + "}").keySet();
  }

  private List<Resp> help(String name) {
    List<Resp> lines = new ArrayList<>();
    for (String subcommand : subcommands(name)) {
      lines.add(new Resp.Simple(subcommand.replace('|', ' ').toUpperCase(Locale.ROOT)));
    }
    return lines;
  }

  private List<Resp> describe(Iterable<String> names) {
    List<Resp> rows = new ArrayList<>();
    names.forEach(name -> rows.add(row(lower(name))));
    return rows;
  }

  /** Redis's ten fields. No command here has keys. */
  private Resp row(String name) {
    Command command = commands.get(name);
    Set<String> nested = subcommands(name);
    if (command == null && nested.isEmpty()) {
      return Resp.Nil.BULK;
    }
    int arity = command == null ? -2 : nested.isEmpty() ? command.arity() : -1;
    Resp none = new Resp.Members(List.of());
    return Resp.array(name, arity, none, 0, 0, 0, none, none, none, describe(nested));
  }

  public static String lower(String word) {
    return word.toLowerCase(Locale.ROOT);
  }

  private static String shorten(String text) {
    return text.substring(0, Math.min(text.length(), MAX_ECHOED_CHARS));
  }
}

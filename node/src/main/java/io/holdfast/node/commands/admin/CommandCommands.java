package io.holdfast.node.commands.admin;

import static io.holdfast.node.command.Flag.INTERNAL;
import static io.holdfast.node.command.Flag.NOSCRIPT;
import static io.holdfast.node.command.Flag.PUBSUB;

import io.holdfast.node.command.Access;
import io.holdfast.node.command.Args;
import io.holdfast.node.command.Command;
import io.holdfast.node.command.CommandException;
import io.holdfast.node.command.CommandInfo;
import io.holdfast.node.command.CommandTable;
import io.holdfast.node.command.Family;
import io.holdfast.node.command.Keys;
import io.holdfast.node.command.Reply;
import io.holdfast.node.commands.Help;
import io.holdfast.node.exec.Call;
import io.holdfast.node.exec.Row;
import io.holdfast.protocol.Glob;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** COMMAND: the command table, as clients read it to find a request's keys. */
public final class CommandCommands {
  public static final Family FAMILY =
      new Family(
          "connection",
          new Row("command", -1, Keys.NONE, call -> rows(call.reply(), all(call))),
          new Row("command|count", 2, Keys.NONE, call -> call.reply().integer(all(call).size())),
          new Row("command|info", -2, Keys.NONE, CommandCommands::info),
          new Row("command|docs", -2, Keys.NONE, CommandCommands::docs),
          new Row("command|list", -2, Keys.NONE, CommandCommands::list),
          new Row("command|getkeys", -3, Keys.NONE, call -> keys(call, false)),
          new Row("command|getkeysandflags", -3, Keys.NONE, call -> keys(call, true)),
          Help.command(
              "command",
              "(no subcommand) -- Describe every command.",
              "COUNT -- Return the number of commands.",
              "DOCS <command> ... -- Return each command's group.",
              "GETKEYS <command> [<arg> ...] -- Return the keys of a request.",
              "GETKEYSANDFLAGS <command> [<arg> ...] -- The same, with how each may be used.",
              "INFO [<command> ...] -- Describe these commands, or all.",
              "LIST [FILTERBY (ACLCAT <category>|PATTERN <pattern>)] -- Return commands' names."));

  private CommandCommands() {}

  private static List<CommandInfo> all(Call call) {
    return CommandInfo.of(call.engine().table());
  }

  private static Stream<CommandInfo> withSubcommands(Call call) {
    return all(call).stream().flatMap(CommandInfo::andChildren);
  }

  /** The commands that the arguments name, each of which may be unknown. */
  private static Stream<Optional<CommandInfo>> named(Call call) {
    Map<String, CommandInfo> byName = new HashMap<>();
    withSubcommands(call).forEach(info -> byName.put(info.name(), info));
    return IntStream.range(2, call.args().count())
        .mapToObj(i -> call.args().excerpt(i).toLowerCase(Locale.ROOT))
        .map(name -> Optional.ofNullable(byName.get(name)));
  }

  private static void info(Call call) {
    Reply reply = call.reply();
    if (call.args().count() == 2) {
      rows(reply, all(call));
    } else {
      reply.array(call.args().count() - 2L);
      named(call).forEach(found -> found.ifPresentOrElse(one -> row(reply, one), reply::nil));
    }
  }

  private static void docs(Call call) {
    if (call.args().count() == 2) {
      // On an error redis-cli and valkey-cli use their own help, which has every argument.
      throw CommandException.error("COMMAND DOCS needs the names of commands");
    }
    Reply reply = call.reply();
    List<CommandInfo> found = named(call).flatMap(Optional::stream).toList();
    reply.map(found.size());
    for (CommandInfo info : found) {
      reply.bulk(info.name());
      reply.map(1);
      reply.bulk("group");
      reply.bulk(info.group());
    }
  }

  private static void list(Call call) {
    List<CommandInfo> found = withSubcommands(call).filter(filter(call.args())).toList();
    call.reply().array(found.size());
    found.forEach(info -> call.reply().bulk(info.name()));
  }

  private static Predicate<CommandInfo> filter(Args args) {
    if (args.count() == 2) {
      return _ -> true;
    }
    if (args.count() != 5 || !args.is(2, "filterby")) {
      throw CommandException.syntax();
    }
    String value = args.excerpt(4).toLowerCase(Locale.ROOT);
    return switch (args.excerpt(3).toLowerCase(Locale.ROOT)) {
      case "aclcat" -> info -> info.categories().contains(value);
      case "pattern" -> info -> new Glob(value).matches(info.name());
      case "module" -> _ -> false;
      default -> throw CommandException.syntax();
    };
  }

  private static void keys(Call call, boolean withFlags) {
    Args request = new Args();
    for (int i = 2; i < call.args().count(); i++) {
      request.add(call.args().address(i), call.args().length(i));
    }
    Command command = withKeys(call.engine().table(), request);
    Reply reply = call.reply();
    long mark = reply.mark();
    int count = 0;
    for (int i = command.keys().next(request, 0); i != 0; i = command.keys().next(request, i)) {
      if (withFlags) {
        reply.array(2);
      }
      reply.bulk(request.address(i), request.length(i));
      if (withFlags) {
        words(reply, command.keyUse().of(request, count == 0).flags());
      }
      count++;
    }
    // Only a script may declare that it has no keys.
    if (count == 0 && !command.is(NOSCRIPT)) {
      throw CommandException.error("Invalid arguments specified for command");
    }
    reply.arrayAt(mark, count);
  }

  private static Command withKeys(CommandTable table, Args request) {
    Command command = table.resolve(request);
    if (command == null || command.is(INTERNAL)) {
      throw CommandException.error("Invalid command specified");
    }
    if (!command.keys().any()) {
      throw CommandException.error("The command has no key arguments");
    }
    if (!command.accepts(request.count())) {
      throw CommandException.error("Invalid number of arguments specified for command");
    }
    return command;
  }

  private static void rows(Reply reply, List<CommandInfo> infos) {
    reply.array(infos.size());
    infos.forEach(info -> row(reply, info));
  }

  private static void row(Reply reply, CommandInfo info) {
    Keys keys = info.keys();
    reply.array(10);
    reply.bulk(info.name());
    reply.integer(info.arity());
    words(reply, info.flags());
    reply.integer(keys.first());
    reply.integer(keys.last());
    reply.integer(keys.step());
    words(reply, info.categories().stream().map(category -> "@" + category).toList());
    words(reply, List.of());
    keySpecs(reply, info.command());
    rows(reply, info.children());
  }

  /** A spec of unknown type tells a client to ask COMMAND GETKEYS. */
  private static void keySpecs(Reply reply, @Nullable Command command) {
    if (command == null || !command.keys().any()) {
      reply.set(0);
      return;
    }
    Keys keys = command.keys();
    Keys.Use use = command.keyUse();
    Access first = use.showsValue() == null ? use.first() : Access.READ_WRITE;
    boolean split = use.first() != use.others() && keys.first() != keys.last();
    reply.set((keys.first() != 0 ? 1 : 0) + (split ? 1 : 0) + (keys.movable() != null ? 1 : 0));
    if (keys.first() != 0) {
      List<String> flags = command.is(PUBSUB) ? List.of("not_key") : first.flags();
      rangeSpec(reply, flags, keys.first(), split ? keys.first() : keys.last(), keys.step());
    }
    if (split) {
      rangeSpec(reply, use.others().flags(), keys.first() + keys.step(), keys.last(), keys.step());
    }
    if (keys.movable() != null) {
      beginSpec(reply, use.others().flags(), "unknown", 0);
      step(reply, "find_keys", "unknown", 0);
    }
  }

  private static void rangeSpec(Reply reply, List<String> flags, int first, int last, int step) {
    beginSpec(reply, flags, "index", 1);
    reply.field("index", first);
    step(reply, "find_keys", "range", 3);
    reply.field("lastkey", last < 0 ? last : last - first);
    reply.field("keystep", step);
    reply.field("limit", 0);
  }

  private static void beginSpec(Reply reply, List<String> flags, String type, int fields) {
    reply.map(3);
    reply.bulk("flags");
    words(reply, flags);
    step(reply, "begin_search", type, fields);
  }

  private static void step(Reply reply, String name, String type, int fields) {
    reply.bulk(name);
    reply.map(2);
    reply.bulk("type");
    reply.bulk(type);
    reply.bulk("spec");
    reply.map(fields);
  }

  private static void words(Reply reply, List<String> words) {
    reply.set(words.size());
    words.forEach(reply::simple);
  }
}

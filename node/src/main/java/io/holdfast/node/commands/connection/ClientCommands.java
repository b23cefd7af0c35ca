package io.holdfast.node.commands.connection;

import static io.holdfast.node.command.Flag.ADMIN;
import static io.holdfast.node.command.Flag.NOSCRIPT;
import static java.util.stream.Collectors.joining;

import io.holdfast.node.acl.Users;
import io.holdfast.node.command.Args;
import io.holdfast.node.command.Command;
import io.holdfast.node.command.CommandException;
import io.holdfast.node.command.Family;
import io.holdfast.node.command.Keys;
import io.holdfast.node.commands.Help;
import io.holdfast.node.commands.Ranges;
import io.holdfast.node.exec.Call;
import io.holdfast.node.exec.Row;
import io.holdfast.node.session.Session;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.StringJoiner;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** CLIENT: a connection's own settings, and listing, waking and closing the others. */
public final class ClientCommands {
  public static final Family FAMILY =
      new Family(
          "connection",
          own("id", 2, call -> call.reply().integer(call.session().id)),
          own("getname", 2, ClientCommands::getName),
          own("setname", 3, ClientCommands::setName),
          own("setinfo", 4, ClientCommands::setInfo),
          own("info", 2, call -> list(call, Stream.of(call.session()))),
          own("reply", 3, ClientCommands::reply),
          own("no-touch", 3, call -> call.session().options.noTouch = onOrOff(call)),
          admin("no-evict", 3, call -> call.session().options.noEvict = onOrOff(call)),
          admin("list", -2, ClientCommands::list),
          admin("kill", -3, ClientCommands::kill),
          admin("unblock", -3, ClientCommands::unblock),
          Help.command(
              "client",
              "GETNAME -- Return this connection's name.",
              "ID -- Return this connection's id.",
              "INFO -- Describe this connection.",
              "KILL <ip:port> -- Close the connection from that address.",
              "KILL (ID|TYPE|ADDR|LADDR|USER|SKIPME) <value> ... -- Close all that match.",
              "LIST [TYPE (NORMAL|PUBSUB) | ID <id> ...] -- Describe connections.",
              "NO-EVICT (ON|OFF) -- Set a flag. Holdfast never evicts clients to make room.",
              "NO-TOUCH (ON|OFF) -- Keep this connection's commands from counting as uses of keys.",
              "REPLY (ON|OFF|SKIP) -- Drop this connection's replies, or only the next.",
              "SETINFO (LIB-NAME|LIB-VER) <value> -- Say which library this connection uses.",
              "SETNAME <name> -- Name this connection.",
              "UNBLOCK <id> [TIMEOUT|ERROR] -- End a connection's blocking command."));

  /** More replies than a connection will ever skip one at a time. */
  private static final long ALL_REPLIES = Long.MAX_VALUE;

  private ClientCommands() {}

  private static Command own(String name, int arity, Row.Handler handler) {
    return new Row("client|" + name, arity, Keys.NONE, handler, NOSCRIPT);
  }

  private static Command admin(String name, int arity, Row.Handler handler) {
    return new Row("client|" + name, arity, Keys.NONE, handler, ADMIN, NOSCRIPT);
  }

  private static void getName(Call call) {
    if (call.session().info.name.isEmpty()) {
      call.reply().nil();
    } else {
      call.reply().bulk(call.session().info.name);
    }
  }

  private static void setName(Call call) {
    call.session().info.name = ClientLabels.name(call.args(), 2);
    call.reply().ok();
  }

  private static void setInfo(Call call) {
    Args args = call.args();
    if (args.is(2, "lib-name")) {
      call.session().info.libraryName = ClientLabels.read(args, 3, args.excerpt(2));
    } else if (args.is(2, "lib-ver")) {
      call.session().info.libraryVersion = ClientLabels.read(args, 3, args.excerpt(2));
    } else {
      throw CommandException.error("Unrecognized option '" + args.excerpt(2) + "'");
    }
    call.reply().ok();
  }

  private static void reply(Call call) {
    Session session = call.session();
    if (call.args().is(2, "skip")) {
      session.options.repliesToSkip = Math.max(session.options.repliesToSkip, 2);
      call.reply().ok();
    } else {
      session.options.repliesToSkip = onOrOff(call) ? 0 : ALL_REPLIES;
    }
  }

  /** Reads the switch, and answers OK. */
  private static boolean onOrOff(Call call) {
    boolean on = call.args().is(2, "on");
    if (!on && !call.args().is(2, "off")) {
      throw CommandException.syntax();
    }
    call.reply().ok();
    return on;
  }

  private static void list(Call call) {
    Args args = call.args();
    Predicate<Session> wanted = _ -> true;
    if (args.count() == 4 && args.is(2, "type")) {
      wanted = ofType(args, 3);
    } else if (args.count() > 3 && args.is(2, "id")) {
      Set<Long> ids = new HashSet<>();
      for (int i = 3; i < args.count(); i++) {
        ids.add(Ranges.atLeast(args, i, Long.MIN_VALUE, "Invalid client ID"));
      }
      wanted = session -> ids.contains(session.id);
    } else if (args.count() != 2) {
      throw CommandException.syntax();
    }
    list(call, sessions(call, wanted).stream());
  }

  private static void list(Call call, Stream<Session> sessions) {
    call.reply().verbatim(sessions.map(s -> describe(s, call.now())).collect(joining()));
  }

  private static void kill(Call call) {
    Args args = call.args();
    boolean oldForm = args.count() == 3;
    List<Session> victims = sessions(call, oldForm ? from(args.excerpt(2)) : killFilter(call));
    for (Session victim : victims) {
      if (victim.id == call.session().id) {
        victim.quitting = true;
      } else {
        victim.link.close();
      }
    }
    if (!oldForm) {
      call.reply().integer(victims.size());
    } else if (victims.isEmpty()) {
      throw CommandException.error("No such client");
    } else {
      call.reply().ok();
    }
  }

  /** A filter that is given twice takes its last value. */
  private static Predicate<Session> killFilter(Call call) {
    Args args = call.args();
    long self = call.session().id;
    Map<String, Predicate<Session>> filters = new HashMap<>();
    filters.put("skipme", session -> session.id != self);
    for (int i = 2; i < args.count(); i += 2) {
      if (i + 1 == args.count()) {
        throw CommandException.syntax();
      }
      String option = args.excerpt(i).toLowerCase(Locale.ROOT);
      filters.put(option, filter(option, args, i + 1, self, call.engine().users()));
    }
    return session -> filters.values().stream().allMatch(filter -> filter.test(session));
  }

  private static Predicate<Session> filter(
      String option, Args args, int i, long self, Users users) {
    String value = args.excerpt(i);
    return switch (option) {
      case "id" -> {
        long id = Ranges.atLeast(args, i, 1, "client-id should be greater than 0");
        yield session -> session.id == id;
      }
      case "type" -> ofType(args, i);
      case "addr" -> from(value);
      case "laddr" -> session -> session.link.localAddress().equals(value);
      case "user" -> {
        if (!value.equals(Users.DEFAULT) && !users.rules().containsKey(value)) {
          throw CommandException.error("No such user '" + value + "'");
        }
        yield session -> session.login.userName().equals(value);
      }
      case "skipme" -> {
        boolean skips = args.is(i, "yes");
        if (!skips && !args.is(i, "no")) {
          throw CommandException.syntax();
        }
        yield session -> !skips || session.id != self;
      }
      default -> throw CommandException.syntax();
    };
  }

  private static Predicate<Session> from(String address) {
    return session -> session.link.remoteAddress().equals(address);
  }

  /** Replication runs over links of its own, so no client is a master or a replica. */
  private static Predicate<Session> ofType(Args args, int i) {
    return switch (args.excerpt(i).toLowerCase(Locale.ROOT)) {
      case "normal" -> session -> session.listening.subscriptions() == 0;
      case "pubsub" -> session -> session.listening.subscriptions() > 0;
      case "master", "replica", "slave" -> _ -> false;
      default -> throw CommandException.error("Unknown client type '" + args.excerpt(i) + "'");
    };
  }

  private static void unblock(Call call) {
    Args args = call.args();
    if (args.count() > 4) {
      throw CommandException.subcommandSyntax(args);
    }
    boolean asError = args.count() == 4 && args.is(3, "error");
    if (args.count() == 4 && !asError && !args.is(3, "timeout")) {
      throw CommandException.error("CLIENT UNBLOCK reason should be TIMEOUT or ERROR");
    }
    long id = args.integer(2);
    List<Session> blocked =
        sessions(call, session -> session.id == id && session.current.isSleeping());
    blocked.forEach(session -> session.current.interrupt(asError));
    call.reply().integer(blocked.size());
  }

  private static List<Session> sessions(Call call, Predicate<Session> wanted) {
    return call.engine().sessions().all().stream()
        .filter(wanted)
        .sorted(Comparator.comparingLong(session -> session.id))
        .toList();
  }

  private static String describe(Session session, long now) {
    Command last = session.info.lastCommand();
    Session.Transaction transaction = session.transaction;
    int patterns = session.listening.patterns();
    int shards = session.listening.shardChannels();
    return new StringJoiner(" ", "", "\n")
        .add("id=" + session.id)
        .add("addr=" + session.link.remoteAddress())
        .add("laddr=" + session.link.localAddress())
        .add("name=" + session.info.name)
        .add("age=" + Math.max(0, now - session.info.createdAt) / 1000)
        .add("idle=" + Math.max(0, now - session.info.lastActiveAt()) / 1000)
        .add("flags=" + flags(session))
        .add("db=" + session.db)
        .add("sub=" + (session.listening.subscriptions() - patterns - shards))
        .add("psub=" + patterns)
        .add("ssub=" + shards)
        .add("multi=" + (transaction == null ? -1 : transaction.size()))
        .add("qbuf=" + session.link.inputBytes())
        .add("omem=" + session.link.outputBytes())
        .add("cmd=" + (last == null ? "NULL" : last.name()))
        .add("user=" + session.login.userName())
        .add("resp=" + session.protocol)
        .add("lib-name=" + session.info.libraryName)
        .add("lib-ver=" + session.info.libraryVersion)
        .toString();
  }

  private static String flags(Session session) {
    String flags =
        (session.listening.isMonitoring() ? "O" : "")
            + (session.listening.subscriptions() > 0 ? "P" : "")
            + (session.transaction != null ? "x" : "")
            + (session.current.isSleeping() ? "b" : "")
            + (session.options.noEvict ? "e" : "")
            + (session.options.noTouch ? "T" : "");
    return flags.isEmpty() ? "N" : flags;
  }
}

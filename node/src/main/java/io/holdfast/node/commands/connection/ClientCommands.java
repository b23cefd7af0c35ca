package io.holdfast.node.commands.connection;

import static io.holdfast.node.command.Flag.ADMIN;
import static io.holdfast.node.command.Flag.NOSCRIPT;
import static java.util.stream.Collectors.joining;

import io.holdfast.node.command.Args;
import io.holdfast.node.command.Command;
import io.holdfast.node.command.CommandException;
import io.holdfast.node.command.Family;
import io.holdfast.node.command.Keys;
import io.holdfast.node.commands.Help;
import io.holdfast.node.commands.Ranges;
import io.holdfast.node.exec.Call;
import io.holdfast.node.exec.Row;
import io.holdfast.node.session.ClientDescription;
import io.holdfast.node.session.Session;
import java.util.Comparator;
import java.util.List;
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
          own("capa", -3, ClientCommands::noteCapabilities),
          own("reply", 3, ClientCommands::reply),
          own("no-touch", 3, call -> call.session().options.noTouch = onOrOff(call)),
          admin("no-evict", 3, call -> call.session().options.noEvict = onOrOff(call)),
          admin("list", -2, ClientCommands::list),
          admin("kill", -3, ClientCommands::kill),
          admin("pause", -3, ClientCommands::pause),
          admin("unpause", 2, ClientCommands::unpause),
          admin("unblock", -3, ClientCommands::unblock),
          Help.command(
              "client",
              "CAPA <capability> ... -- Note what this client can do, for CLIENT LIST.",
              "CACHING (YES|NO) -- Track, or do not track, the keys of the next command.",
              "GETNAME -- Return this connection's name.",
              "GETREDIR -- Return the id of the connection that gets this one's invalidations.",
              "ID -- Return this connection's id.",
              "INFO -- Describe this connection.",
              "KILL <ip:port> -- Close the connection from that address.",
              "KILL <filter> <value> ... -- Close all that match. The filters are those of LIST.",
              "LIST [<filter> <value> ...] -- Describe connections, by SKIPME, MAXAGE, IDLE or",
              "    [NOT-](ID|TYPE|USER|ADDR|LADDR|IP|NAME|LIB-NAME|LIB-VER|DB|FLAGS|CAPA).",
              "NO-EVICT (ON|OFF) -- Set a flag. Holdfast never evicts clients to make room.",
              "NO-TOUCH (ON|OFF) -- Keep this connection's commands from counting as uses of keys.",
              "PAUSE <ms> [WRITE|ALL] -- Keep this node's clients, or their writes, waiting.",
              "REPLY (ON|OFF|SKIP) -- Drop this connection's replies, or only the next.",
              "SETINFO (LIB-NAME|LIB-VER) <value> -- Say which library this connection uses.",
              "SETNAME <name> -- Name this connection.",
              "TRACKING (ON|OFF) [REDIRECT <id>] [BCAST] [PREFIX <prefix> ...] [OPTIN|OPTOUT] [NOLOOP]"
                  + " -- Be told when the keys that this connection caches change.",
              "TRACKINGINFO -- Describe this connection's tracking.",
              "UNBLOCK <id> [TIMEOUT|ERROR] -- End a connection's blocking command.",
              "UNPAUSE -- End a pause of writes."));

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

  /** A capability that is unknown is no error: a client sends them all to any server. */
  private static void noteCapabilities(Call call) {
    for (int i = 2; i < call.args().count(); i++) {
      call.session().info.followsRedirects |= call.args().is(i, "redirect");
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
    list(call, sessions(call, ClientFilter.parse(call, false)).stream());
  }

  private static void list(Call call, Stream<Session> sessions) {
    call.reply()
        .verbatim(sessions.map(s -> ClientDescription.of(s, call.now()) + "\n").collect(joining()));
  }

  private static void kill(Call call) {
    Args args = call.args();
    boolean oldForm = args.count() == 3;
    List<Session> victims =
        sessions(
            call, oldForm ? ClientFilter.from(args.excerpt(2)) : ClientFilter.parse(call, true));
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

  private static void pause(Call call) {
    Args args = call.args();
    if (args.count() > 4) {
      throw CommandException.subcommandSyntax(args);
    }
    boolean writesOnly = args.count() == 4 && args.is(3, "write");
    if (args.count() == 4 && !writesOnly && !args.is(3, "all")) {
      throw CommandException.error("CLIENT PAUSE mode must be WRITE or ALL");
    }
    long millis =
        Ranges.atLeast(args, 2, Long.MIN_VALUE, "timeout is not an integer or out of range");
    if (millis < 0) {
      throw CommandException.error("timeout is negative");
    } else if (millis > Long.MAX_VALUE - call.now()) {
      throw CommandException.error("timeout is out of range");
    }
    call.engine().admission().pause().begin(millis, writesOnly);
    call.reply().ok();
  }

  private static void unpause(Call call) {
    call.engine().admission().pause().end();
    call.reply().ok();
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
}

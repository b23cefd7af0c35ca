package io.holdfast.sentinel.commands;

import static io.holdfast.sentinel.server.Command.Access.ANYONE;
import static io.holdfast.sentinel.server.CommandTable.lower;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import io.holdfast.protocol.Credentials;
import io.holdfast.protocol.RedisVersion;
import io.holdfast.protocol.cluster.Accounts;
import io.holdfast.protocol.resp.Resp;
import io.holdfast.sentinel.control.ClusterView;
import io.holdfast.sentinel.server.Clients;
import io.holdfast.sentinel.server.Command;
import io.holdfast.sentinel.server.Command.Access;
import io.holdfast.sentinel.server.CommandException;
import io.holdfast.sentinel.server.Session;
import java.util.List;
import java.util.function.Supplier;
import java.util.regex.Pattern;

/** What clients send on connecting. */
public final class ConnectionCommands {
  private static final Pattern LABEL = Pattern.compile("[!-~]{0,1024}");

  private final Credentials credentials;
  private final Clients clients;
  private final Supplier<ClusterView> views;

  public ConnectionCommands(Credentials credentials, Clients clients, Supplier<ClusterView> views) {
    this.views = views;
    this.credentials = credentials;
    this.clients = clients;
  }

  public List<Command> all() {
    return List.of(
        new Command("auth", -2, ANYONE, this::auth),
        new Command("hello", -1, ANYONE, this::hello),
        new Command("quit", -1, ANYONE, (session, _) -> session.replyAndClose(Resp.Simple.OK)),
        // A web page can make a browser send HTTP here, with commands for a body.
        new Command("post", -1, ANYONE, ConnectionCommands::refuseHttp),
        new Command("host:", -1, ANYONE, ConnectionCommands::refuseHttp),
        new Command("ping", -1, ConnectionCommands::ping),
        new Command("client|id", 2, (session, _) -> session.reply(session.id)),
        new Command("client|getname", 2, ConnectionCommands::getName),
        new Command("client|setname", 3, ConnectionCommands::setName),
        new Command("client|setinfo", 4, ConnectionCommands::setInfo),
        new Command("client|info", 2, (session, _) -> session.reply(describe(List.of(session)))),
        new Command(
            "client|list",
            2,
            Access.PASSWORD,
            (session, _) -> session.reply(describe(clients.all()))));
  }

  private void auth(Session session, List<String> args) {
    if (args.size() > 2) {
      throw CommandException.syntax();
    }
    if (args.size() == 1 && !credentials.hasPassword()) {
      throw new CommandException(
          "ERR AUTH <password> called without any password configured for the default user. Are"
              + " you sure your configuration is correct?");
    }
    logIn(session, args.size() == 2 ? args.getFirst() : "default", args.getLast());
    session.reply(Resp.Simple.OK);
  }

  private void logIn(Session session, String user, String password) {
    byte[] attempt = password.getBytes(UTF_8);
    boolean isDefault = user.equals("default");
    String rules = views.get().state().map().settings().get(Accounts.key(user));
    if (isDefault
        ? credentials.hasPassword() && !credentials.acceptsPassword(attempt)
        : !Accounts.admit(rules, attempt)) {
      throw new CommandException("WRONGPASS invalid username-password pair or user is disabled.");
    }
    session.user = user;
    session.noteLogin(credentials, isDefault, attempt);
    session.logIn(isDefault ? Access.PASSWORD : Access.USER);
  }

  private void hello(Session session, List<String> args) {
    int protocol = args.isEmpty() ? session.protocol() : protocol(args.getFirst());
    String name = session.labels.getOrDefault("name", "");
    for (int at = 1; at < args.size(); ) {
      if (args.get(at).equalsIgnoreCase("auth") && at + 2 < args.size()) {
        logIn(session, args.get(at + 1), args.get(at + 2));
        at += 3;
      } else if (args.get(at).equalsIgnoreCase("setname") && at + 1 < args.size()) {
        name = args.get(at + 1);
        at += 2;
      } else {
        throw new CommandException("ERR Syntax error in HELLO option '" + args.get(at) + "'");
      }
    }
    session.require(Access.USER);
    label(session, "name", name);
    session.protocol(protocol);
    session.reply(
        new Resp.Pairs(
            Resp.array(
                    "server",
                    "redis",
                    "version",
                    RedisVersion.TEXT,
                    "proto",
                    protocol,
                    "id",
                    session.id,
                    "mode",
                    "sentinel",
                    "modules",
                    List.of())
                .items()));
  }

  private static int protocol(String word) {
    return switch (word) {
      case "2" -> 2;
      case "3" -> 3;
      default -> throw new CommandException("NOPROTO unsupported protocol version");
    };
  }

  private static void refuseHttp(Session session, List<String> args) {
    session.replyAndClose(new Resp.Err("ERR this port does not speak HTTP"));
  }

  private static void ping(Session session, List<String> args) {
    if (args.size() > 1) {
      throw new CommandException("ERR wrong number of arguments for 'ping' command");
    }
    if (session.onlyListens()) {
      session.reply(Resp.array("pong", args.isEmpty() ? "" : args.getFirst()));
    } else {
      session.reply(args.isEmpty() ? new Resp.Simple("PONG") : args.getFirst());
    }
  }

  private static void getName(Session session, List<String> args) {
    String name = session.labels.getOrDefault("name", "");
    session.reply(name.isEmpty() ? Resp.Nil.BULK : name);
  }

  private static void setName(Session session, List<String> args) {
    label(session, "name", args.getFirst());
    session.reply(Resp.Simple.OK);
  }

  private static void setInfo(Session session, List<String> args) {
    String label = lower(args.getFirst());
    if (!label.equals("lib-name") && !label.equals("lib-ver")) {
      throw new CommandException("ERR Unrecognized option '" + args.getFirst() + "'");
    }
    label(session, label, args.getLast());
    session.reply(Resp.Simple.OK);
  }

  private static void label(Session session, String label, String value) {
    if (!LABEL.matcher(value).matches()) {
      throw new CommandException(
          "ERR Client names cannot contain spaces, newlines or special characters.");
    }
    session.labels.put(label, value);
  }

  private static Resp describe(List<Session> sessions) {
    return new Resp.Verbatim(
        "txt", sessions.stream().map(ConnectionCommands::describe).collect(joining()));
  }

  private static String describe(Session session) {
    return "id=%d addr=%s name=%s sub=%d user=default resp=%d lib-name=%s lib-ver=%s\n"
        .formatted(
            session.id,
            session.address(),
            session.labels.getOrDefault("name", ""),
            session.subscriptions.count(),
            session.protocol(),
            session.labels.getOrDefault("lib-name", ""),
            session.labels.getOrDefault("lib-ver", ""));
  }
}

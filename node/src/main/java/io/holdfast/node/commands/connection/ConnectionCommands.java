package io.holdfast.node.commands.connection;

import static io.holdfast.node.command.Flag.ALLOW_BUSY;
import static io.holdfast.node.command.Flag.CHANGES_CONNECTION;
import static io.holdfast.node.command.Flag.FAST;
import static io.holdfast.node.command.Flag.NOSCRIPT;
import static io.holdfast.node.command.Flag.NOT_QUEUED;
import static io.holdfast.node.command.Flag.NO_AUTH;
import static io.holdfast.node.command.Flag.WHILE_SUBSCRIBED;

import io.holdfast.node.acl.Users;
import io.holdfast.node.cluster.ServingState;
import io.holdfast.node.command.Args;
import io.holdfast.node.command.CommandException;
import io.holdfast.node.command.DatabaseUse;
import io.holdfast.node.command.Family;
import io.holdfast.node.command.Flag;
import io.holdfast.node.command.Keys;
import io.holdfast.node.command.Reply;
import io.holdfast.node.commands.keys.DatabaseCommands;
import io.holdfast.node.exec.Call;
import io.holdfast.node.exec.Row;
import io.holdfast.node.session.Entrance;
import io.holdfast.node.session.Session;
import io.holdfast.protocol.Credentials;
import io.holdfast.protocol.RedisVersion;

/** What a client sends to greet, log in, choose a database and leave. */
public final class ConnectionCommands {
  private static final int LONGEST_PASSWORD = 64 << 10;

  private final Credentials credentials;

  public ConnectionCommands(Credentials credentials) {
    this.credentials = credentials;
  }

  public Family family() {
    Flag[] login = {NOSCRIPT, FAST, NO_AUTH, ALLOW_BUSY};
    Flag[] anyTime = {NOSCRIPT, FAST, NO_AUTH, ALLOW_BUSY, WHILE_SUBSCRIBED, NOT_QUEUED};
    return new Family(
        "connection",
        new Row("ping", -1, Keys.NONE, ConnectionCommands::ping, FAST, WHILE_SUBSCRIBED),
        new Row("echo", 2, Keys.NONE, ConnectionCommands::echo, FAST),
        new Row("select", 2, Keys.NONE, ConnectionCommands::select, FAST, CHANGES_CONNECTION)
            .using(DatabaseUse.NONE.andAt(1)),
        new Row("auth", -2, Keys.NONE, this::auth, login),
        new Row("hello", -1, Keys.NONE, this::hello, login),
        new Row("reset", 1, Keys.NONE, this::reset, anyTime),
        new Row("quit", -1, Keys.NONE, ConnectionCommands::quit, anyTime));
  }

  private static void ping(Call call) {
    Args args = call.args();
    Reply reply = call.reply();
    if (args.count() > 2) {
      throw CommandException.arity(call.command());
    }
    boolean asMessage = call.session().listening.subscriptions() > 0 && !reply.isResp3();
    if (asMessage) {
      reply.array(2);
      reply.bulk("pong");
    }
    if (args.count() == 2) {
      echo(call);
    } else if (asMessage) {
      reply.bulk("");
    } else {
      reply.simple("PONG");
    }
  }

  private static void echo(Call call) {
    call.reply().bulk(call.args().address(1), call.args().length(1));
  }

  private static void select(Call call) {
    int db = DatabaseCommands.index(call.args(), 1);
    if (db != 0 && call.session().entrance == Entrance.CLUSTER) {
      throw CommandException.error("SELECT is not allowed in cluster mode");
    }
    call.session().db = db;
    call.reply().ok();
  }

  private void auth(Call call) {
    int count = call.args().count();
    if (count > 3) {
      throw CommandException.syntax();
    }
    if (count == 2 && !credentials.hasPassword()) {
      throw CommandException.error(
          "AUTH <password> called without any password configured for the default user. Are you"
              + " sure your configuration is correct?");
    }
    logIn(call, count == 2 ? Users.DEFAULT : call.args().excerpt(1), count - 1);
    call.reply().ok();
  }

  private void logIn(Call call, String user, int password) {
    Args args = call.args();
    if (args.length(password) > LONGEST_PASSWORD
        || !call.session()
            .login
            .attempt(call.engine().users(), user, args.bytes(password), credentials)) {
      call.engine().statistics().aclLog().failedLogin(user, call.session());
      throw new CommandException("WRONGPASS invalid username-password pair or user is disabled.");
    }
  }

  private void hello(Call call) {
    Args args = call.args();
    Session session = call.session();
    int protocol = args.count() > 1 ? protocol(args) : session.protocol;
    String name = session.info.name;
    int user = 0;
    for (int i = 2; i < args.count(); i++) {
      if (args.is(i, "auth") && i + 2 < args.count()) {
        user = i + 1;
        i += 2;
      } else if (args.is(i, "setname") && i + 1 < args.count()) {
        name = ClientLabels.name(args, ++i);
      } else {
        throw CommandException.error("Syntax error in HELLO option '" + args.excerpt(i) + "'");
      }
    }
    if (user != 0) {
      logIn(call, args.excerpt(user), user + 1);
    }
    if (!session.login.isAuthenticated()) {
      throw new CommandException(
          "NOAUTH HELLO must be called with the client already authenticated, otherwise the HELLO"
              + " <proto> AUTH <user> <pass> option can be used to authenticate the client and"
              + " select the RESP protocol version at the same time");
    }
    session.info.name = name;
    session.protocol = protocol;
    call.reply().useProtocol(protocol);
    greet(call);
  }

  private static int protocol(Args args) {
    if (!args.isInteger(1)) {
      throw CommandException.error("Protocol version is not an integer or out of range");
    }
    if (args.integer(1) != 2 && args.integer(1) != 3) {
      throw new CommandException("NOPROTO unsupported protocol version");
    }
    return (int) args.integer(1);
  }

  private static void greet(Call call) {
    Reply reply = call.reply();
    ServingState.Mode mode = call.engine().admission().servingState().mode();
    reply.map(7);
    reply.bulk("server");
    reply.bulk("redis");
    reply.bulk("version");
    reply.bulk(RedisVersion.TEXT);
    reply.bulk("proto");
    reply.integer(call.session().protocol);
    reply.bulk("id");
    reply.integer(call.session().id);
    reply.bulk("mode");
    reply.bulk(call.session().entrance == Entrance.CLUSTER ? "cluster" : "standalone");
    reply.bulk("role");
    reply.bulk(
        mode == ServingState.Mode.MASTER || mode == ServingState.Mode.PAUSED
            ? "master"
            : "replica");
    reply.bulk("modules");
    reply.array(0);
  }

  private void reset(Call call) {
    Session session = call.session();
    session.discardStates();
    call.flushPushes();
    session.db = 0;
    session.protocol = 2;
    session.info.name = "";
    session.options.reset();
    session.login.reset(!credentials.hasPassword());
    call.reply().simple("RESET");
  }

  private static void quit(Call call) {
    call.session().quitting = true;
    call.reply().ok();
  }
}

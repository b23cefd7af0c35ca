package io.holdfast.node.memcached;

import static io.holdfast.node.command.Flag.ALLOW_BUSY;
import static io.holdfast.node.command.Flag.DENYOOM;
import static io.holdfast.node.command.Flag.FAST;
import static io.holdfast.node.command.Flag.NO_AUTH;
import static io.holdfast.node.command.Flag.READONLY;
import static io.holdfast.node.command.Flag.REPEATABLE;
import static io.holdfast.node.command.Flag.WHOLE_STORE;
import static io.holdfast.node.command.Flag.WRITE;

import io.holdfast.node.acl.Users;
import io.holdfast.node.command.Command;
import io.holdfast.node.command.CommandException;
import io.holdfast.node.command.Flag;
import io.holdfast.node.command.Keys;
import io.holdfast.node.command.Merge;
import io.holdfast.node.exec.Call;
import io.holdfast.node.exec.Local;
import io.holdfast.node.exec.Row;
import io.holdfast.node.memory.Mem;
import io.holdfast.protocol.Credentials;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;

/** All that a memcached request can come to, in any of the three protocols. */
final class Operations {
  private static final Status[] STATUSES = Status.values();

  private final List<Command> commands = new ArrayList<>();
  private final Local<Exchange> exchanges;
  private final Credentials credentials;

  final Operation get;
  final Operation fetch;
  final Operation describe;
  final Operation store;
  final Operation count;
  final Operation delete;
  final Operation flush;
  final Operation stats;
  final Operation cachedump;
  final Operation metadump;
  final Operation limit;
  final Operation login;
  final Operation answer;
  final Operation say;
  final Operation quit;

  Operations(Statistics statistics, Credentials credentials) {
    this.exchanges = new Local<>(statistics::newExchange);
    this.credentials = credentials;
    // Written out, so that the hottest calls are direct.
    get = add("get", Keys.FIRST, call -> Retrievals.get(call, begin(call)), READONLY, FAST);
    store =
        add("store", Keys.FIRST, call -> Updates.store(call, begin(call)), WRITE, DENYOOM, FAST);
    fetch =
        add(
            "fetch",
            Keys.FIRST,
            call -> Retrievals.fetch(call, begin(call)),
            WRITE,
            REPEATABLE,
            FAST);
    describe = add("describe", Keys.FIRST, handler(Retrievals::describe), READONLY, FAST);
    count = add("count", Keys.FIRST, handler(Updates::count), WRITE, DENYOOM, FAST);
    delete = add("delete", Keys.FIRST, handler(Updates::delete), WRITE, FAST);
    flush = add("flush", Keys.NONE, handler(Flushing::flush), WRITE, WHOLE_STORE, Flag.EVERY_SHARD);
    stats = add("stats", Keys.NONE, handler(statistics::report));
    cachedump = addListing("cachedump", Listings::cachedump);
    metadump = addListing("metadump", Listings::metadump);
    limit = add("limit", Keys.NONE, handler(Operations::limit));
    login = add("login", Keys.NONE, handler(this::login), NO_AUTH, ALLOW_BUSY);
    answer = add("answer", Keys.NONE, handler(Operations::answer), NO_AUTH, ALLOW_BUSY);
    say = add("say", Keys.NONE, handler(Operations::say), NO_AUTH, ALLOW_BUSY);
    quit = add("quit", Keys.NONE, call -> call.session().quitting = true, NO_AUTH, ALLOW_BUSY);
  }

  /** ACL rules name Redis's commands, so each operation needs the rights of its nearest one. */
  void declareTo(Users users) {
    Map.of(
            get,
            "get",
            describe,
            "ttl",
            store,
            "set",
            count,
            "incrby",
            delete,
            "del",
            flush,
            "flushall",
            stats,
            "info",
            cachedump,
            "keys",
            metadump,
            "keys",
            limit,
            "config|set")
        .forEach((operation, name) -> users.judgeAs(operation.command(), _ -> name));
    int changes = Request.TOUCH | Request.CREATE | Request.RECACHE;
    users.judgeAs(fetch.command(), args -> new Request().at(args).has(changes) ? "getex" : "get");
  }

  List<Command> commands() {
    return List.copyOf(commands);
  }

  private Operation add(String name, Keys keys, Row.Handler handler, Flag... flags) {
    Operation operation = new Operation("mc." + name, keys, handler, flags);
    commands.add(operation.command());
    return operation;
  }

  private Operation addListing(String name, BiConsumer<Call, Exchange> work) {
    Operation operation =
        new Operation(
                "mc." + name, Keys.NONE, handler(work), READONLY, WHOLE_STORE, Flag.EVERY_SHARD)
            .with(row -> row.merged(Merge.LINES).since(2));
    commands.add(operation.command());
    return operation;
  }

  private Row.Handler handler(BiConsumer<Call, Exchange> work) {
    return call -> work.accept(call, begin(call));
  }

  private Exchange begin(Call call) {
    Exchange exchange = call.local(exchanges);
    exchange.request.at(call.args());
    return exchange;
  }

  /** A name that is no ACL user's stands for the default user: many clients insist on some name. */
  private void login(Call call, Exchange exchange) {
    Request request = exchange.request;
    exchange.count(Counter.AUTH_CMDS);
    Users users = call.engine().users();
    String name = call.args().excerpt(Request.KEY_WORD);
    String user = users.rules().containsKey(name) ? name : Users.DEFAULT;
    if (!call.session()
        .login
        .attempt(users, user, Mem.toBytes(request.value, request.valueLength), credentials)) {
      exchange.count(Counter.AUTH_ERRORS);
      call.engine().statistics().aclLog().failedLogin(user, call.session());
      exchange.answer(call, Status.WRONG_PASSWORD);
      return;
    }
    if (request.dialect() == Dialect.BINARY) {
      BinaryAnswers.text(Exchange.out(call), request, "", "Authenticated");
    } else {
      exchange.answer(call, Status.STORED);
    }
  }

  /** Sets this node's {@code maxmemory}, in megabytes. */
  private static void limit(Call call, Exchange exchange) {
    String bytes = Long.toString(exchange.request.delta() << 20);
    try {
      call.engine().parameters().set("maxmemory", bytes);
    } catch (IllegalArgumentException e) {
      throw CommandException.error("cannot set maxmemory: " + e.getMessage());
    }
    exchange.answer(call, Status.OK);
  }

  private static void answer(Call call, Exchange exchange) {
    exchange.answer(call, STATUSES[exchange.request.flags()]);
  }

  private static void say(Call call, Exchange exchange) {
    Request request = exchange.request;
    if (request.dialect() == Dialect.BINARY) {
      Packet.respond(Exchange.out(call), request, 0, 0, 0, request.valueLength, 0);
      Exchange.out(call).append(request.value, request.valueLength);
    } else if (request.dialect() == Dialect.META || !request.has(Request.QUIET)) {
      Exchange.out(call).append(request.value, request.valueLength);
      TextAnswers.endLine(Exchange.out(call));
    }
  }
}

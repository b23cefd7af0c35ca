package io.holdfast.node.commands.tracking;

import static io.holdfast.node.command.Flag.ALLOW_BUSY;
import static io.holdfast.node.command.Flag.FAST;
import static io.holdfast.node.command.Flag.NOSCRIPT;
import static io.holdfast.node.command.Flag.NO_MULTI;
import static io.holdfast.node.command.Flag.READONLY;
import static io.holdfast.node.command.Flag.UNRESTRICTED;
import static io.holdfast.node.command.Flag.WHOLE_STORE;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.holdfast.node.acl.Denial;
import io.holdfast.node.command.Access;
import io.holdfast.node.command.Args;
import io.holdfast.node.command.Command;
import io.holdfast.node.command.CommandException;
import io.holdfast.node.command.Family;
import io.holdfast.node.command.Flag;
import io.holdfast.node.command.Keys;
import io.holdfast.node.exec.Call;
import io.holdfast.node.exec.Row;
import io.holdfast.node.session.Entrance;
import io.holdfast.node.session.Session;
import io.holdfast.node.stats.AclLog;
import io.holdfast.node.store.Entry;
import io.holdfast.node.tracking.NearCache;

/** The near cache's commands, which docs/client-protocol.md describes. */
final class NearCacheCommands {
  /** Where HF.READ has the command that it runs, and that command's key. */
  private static final int INNER = 2;

  private static final int KEY = 3;

  static final Family FAMILY =
      new Family(
          "connection",
          control("open", 2, NearCacheCommands::open),
          control("renew", 2, NearCacheCommands::renew),
          control("ack", 3, NearCacheCommands::acknowledge),
          control("close", 2, NearCacheCommands::close),
          new Row(
                  "hf.read",
                  -4,
                  Keys.range(KEY, KEY, 1).access(Access.METADATA),
                  NearCacheCommands::read,
                  READONLY,
                  NOSCRIPT,
                  NO_MULTI,
                  UNRESTRICTED,
                  Flag.QUICK)
              .since(2));

  private NearCacheCommands() {}

  private static Command control(String name, int arity, Row.Handler handler) {
    Flag[] flags = {NOSCRIPT, NO_MULTI, FAST, ALLOW_BUSY, UNRESTRICTED};
    return new Row("hf.near|" + name, arity, Keys.NONE, handler, flags).since(2);
  }

  private static void open(Call call) {
    Session session = call.session();
    refuseProxy(session);
    if (session.protocol != 3) {
      throw CommandException.error("a near cache needs RESP3: send HELLO 3 first");
    } else if (session.tracker != null || session.stateIfAny(NearCache.class) != null) {
      throw CommandException.error("a near cache needs a new connection to itself");
    }
    NearCache cache = call.engine().tracking().openNearCache(session.link);
    call.reply().integer(session.state(NearCache.class, () -> cache).id());
  }

  private static void renew(Call call) {
    long now = System.nanoTime();
    long lease = cacheOf(call).lease().renew(now, call.engine().admission().servingState());
    call.flushPushes();
    call.reply().integer(NANOSECONDS.toMillis(lease));
  }

  private static void acknowledge(Call call) {
    if (!cacheOf(call).acknowledge(call.args().integer(2))) {
      throw CommandException.error("that is more invalidations than were sent");
    }
    call.reply().ok();
  }

  private static void close(Call call) {
    refuseProxy(call.session());
    NearCache cache = call.session().stateIfAny(NearCache.class);
    if (cache != null) {
      cache.release();
    }
    call.reply().ok();
  }

  /** Replies with how long the result may be cached, and then the result. */
  private static void read(Call call) {
    NearCache cache = call.engine().tracking().nearCache(call.args().integer(1));
    Args words = call.nestedArgs();
    Command command = innerCommand(call, words);
    long millis = 0;
    if (cache != null && cache.isOpen() && !call.isOnReplica()) {
      try (Entry entry = call.peek(KEY)) {
        call.keyTracker().hold(entry, cache);
        millis = lifetime(entry, call.now());
      }
    }
    call.reply().array(2);
    call.reply().integer(millis);
    call.run(command, words, call.reply());
  }

  /** Until the value changes with no command, or -1 for never. */
  private static long lifetime(Entry entry, long now) {
    if (!entry.exists()) {
      return -1;
    }
    long key = entry.expiry();
    long element = entry.elementExpiry();
    long end = Long.compareUnsigned(key, element) < 0 ? key : element; // NEVER is the highest.
    return end == Entry.NEVER ? -1 : Math.max(0, end - now);
  }

  private static Command innerCommand(Call call, Args words) {
    Args args = call.args();
    words.clear();
    for (int i = INNER; i < args.count(); i++) {
      words.add(args.address(i), args.length(i));
    }
    Command command = call.engine().table().find(words);
    if (command == null || command.is(Flag.INTERNAL)) {
      throw call.engine().table().whyNot(words);
    } else if (!command.is(READONLY)
        || command.is(WHOLE_STORE)
        || command.is(Flag.BLOCKING)
        || command.keys().next(words, 0) != 1
        || command.keys().next(words, 1) != 0) {
      throw CommandException.error("'hf.read' takes a read whose first argument is its only key");
    }
    Session session = call.session();
    Denial denial = session.denial(command, words);
    if (denial != null) {
      call.engine().statistics().aclLog().denied(denial, session, AclLog.Context.of(session));
      throw new CommandException("NOPERM " + denial.brief());
    }
    return command;
  }

  private static NearCache cacheOf(Call call) {
    NearCache cache = call.session().stateIfAny(NearCache.class);
    if (cache == null || !cache.isOpen()) {
      throw CommandException.error("this connection has no near cache: send HF.NEAR OPEN first");
    }
    return cache;
  }

  private static void refuseProxy(Session session) {
    if (session.entrance == Entrance.MASTERS) {
      throw CommandException.error("a proxy grants no leases: connect to the sentinels instead");
    }
  }
}

package io.holdfast.node.snapshot;

import io.holdfast.node.command.Args;
import io.holdfast.node.command.Command;
import io.holdfast.node.command.CommandException;
import io.holdfast.node.exec.Batch;
import io.holdfast.node.exec.Engine;
import io.holdfast.node.exec.Executor;
import io.holdfast.node.log.ReplicationLog;
import io.holdfast.node.log.ReplicationLog.Context;
import io.holdfast.node.resp.RequestParser;
import io.holdfast.node.session.Session;
import io.holdfast.node.state.ReplicatedState;
import io.holdfast.node.store.Databases;
import io.holdfast.node.store.Keyspace;
import io.holdfast.node.store.Store;
import io.holdfast.node.store.StringLoader;
import java.util.Locale;

/**
 * Applies a log or a snapshot, through the same parser, prefetch and handlers that serve clients.
 * Its caller holds every partition.
 */
public final class Replayer {
  private static final String AT = ReplicationLog.AT.toLowerCase(Locale.ROOT);
  private static final String ATOMIC = ReplicationLog.ATOMIC.toLowerCase(Locale.ROOT);
  private static final String DIVERGED = ReplicationLog.DIVERGED.toLowerCase(Locale.ROOT);
  private static final String STRINGS = ValueEncoder.STRINGS.toLowerCase(Locale.ROOT);
  private static final long LONGEST_RECORD = 1L << 40;

  /** A record is malformed, or its command failed. The store may hold part of its effect. */
  public static final class BadRecord extends IllegalStateException {
    private static final long serialVersionUID = 1;

    BadRecord(String why) {
      super(why);
    }
  }

  private enum Kind {
    LOG,
    SNAPSHOT,
    MOVE
  }

  private final RequestParser parser;
  private final StringLoader strings;
  private final Session session = new Session(0, Session.Link.NOBODY, 0);
  private final Kind kind;
  private long bytesLoaded;
  private int db;
  private long now;

  /** The size of the atomic record that comes next, while not all of it has arrived. */
  private long awaited;

  private long reached;

  private Replayer(Engine engine, Context context, Kind kind) {
    this.parser = RequestParser.forLog(engine.table());
    this.strings = new StringLoader(engine.store());
    this.kind = kind;
    this.db = context.db();
    this.now = context.now();
    session.login.reset(true);
  }

  public static Replayer ofLog(Engine engine, Context context) {
    return new Replayer(engine, context, Kind.LOG);
  }

  /** For the keys of a slot move, and the changes to them. */
  public static Replayer ofMove(Engine engine) {
    return new Replayer(engine, new Context(0, 0), Kind.MOVE);
  }

  /** Empties the node, for the snapshot to fill. */
  public static Replayer ofSnapshot(Executor executor) {
    wipe(executor);
    return new Replayer(executor.engine(), new Context(0, 0), Kind.SNAPSHOT);
  }

  public static void wipe(Executor executor) {
    executor.keyspace().databases().reset();
    executor.engine().shardState().all().forEach(ReplicatedState::clear);
    executor.engine().keyEvents().changedAll();
  }

  public int db() {
    return db;
  }

  public long now() {
    return now;
  }

  /** The address after the last record that was applied, also if the next one failed. */
  public long reached() {
    return reached;
  }

  /**
   * Applies the whole records between two addresses, up to any that the keyspace has no headroom
   * for.
   *
   * @return the address after the last
   * @throws BadRecord at one that is malformed or fails
   */
  public long apply(long start, long end, Executor executor) {
    reached = start;
    try {
      long applied = applyRecords(start, end, executor);
      if (kind != Kind.LOG) {
        bytesLoaded += applied - start;
        executor.engine().store().pool().expect(bytesLoaded); // As much again, for all we know.
      }
      return applied;
    } catch (CommandException e) {
      throw new BadRecord(e.text());
    }
  }

  private long applyRecords(long start, long end, Executor executor) {
    if (end - start < awaited) {
      return start;
    }
    awaited = 0;
    Batch batch = executor.batch();
    long at = start;
    while (at < end) {
      parser.parse(at, end, true, batch);
      if (batch.size() == 0) {
        break;
      }
      batch.prefetch(executor.engine().store(), Math.max(0, db));
      for (int i = 0; i < batch.size(); i++) {
        Args args = batch.args(i);
        Command command = batch.command(i);
        if (command != null && command.isReplayable()) {
          run(command, args, executor);
          if (executor.keyspace().isOutOfHeadroom()) {
            return at;
          }
        } else if (args.count() == 2 && args.is(0, STRINGS)) {
          load(args.address(1), args.length(1), executor.keyspace());
        } else if (args.count() == 3 && args.is(0, AT)) {
          db = (int) number(args, 1, Store.DATABASES - 1);
          now = number(args, 2, Long.MAX_VALUE);
        } else if (args.count() == 1 && args.is(0, DIVERGED)) {
          throw new BadRecord("the master changed something that it could not log");
        } else if (args.count() != 2 || !args.is(0, ATOMIC)) {
          throw new BadRecord("cannot replay '" + (args.count() == 0 ? "" : args.excerpt(0)) + "'");
        } else if (number(args, 1, LONGEST_RECORD) > end - batch.end(i)) {
          awaited = batch.end(i) + args.integer(1) - at;
          return at;
        }
        at = batch.end(i);
        reached = at;
      }
      executor.keyspace().reclaimer().makeRoom(0);
    }
    return at;
  }

  private static long number(Args args, int i, long most) {
    long value = args.integer(i);
    if (value < 0 || value > most) {
      throw new BadRecord(args.excerpt(0) + " is out of range: " + value);
    }
    return value;
  }

  private int presentDb(Keyspace keyspace) {
    return kind == Kind.SNAPSHOT ? keyspace.databases().successorOf(db) : db;
  }

  private void load(long run, int length, Keyspace keyspace) {
    int into = presentDb(keyspace);
    if (into != Databases.FLUSHED && !strings.load(keyspace, into, run, run + length)) {
      throw new BadRecord("a run of strings is malformed");
    }
  }

  private void run(Command command, Args args, Executor executor) {
    session.db = presentDb(executor.keyspace());
    if (session.db == Databases.FLUSHED && !command.keys().any()) {
      session.db = 0;
    }
    if (session.db == Databases.FLUSHED) {
      return;
    }
    String error = executor.replay(session, command, args, now);
    if (error != null && !executor.keyspace().isOutOfHeadroom()) {
      throw new BadRecord("cannot replay '" + command + "': " + error);
    }
  }
}

package io.holdfast.node.exec;

import io.holdfast.node.command.Args;
import io.holdfast.node.command.Command;
import io.holdfast.node.command.CommandException;
import io.holdfast.node.command.Flag;
import io.holdfast.node.command.KeySlot;
import io.holdfast.node.command.Keys;
import io.holdfast.node.command.Postponed;
import io.holdfast.node.command.Reply;
import io.holdfast.node.memory.Hash;
import io.holdfast.node.session.Entrance;
import io.holdfast.node.session.Session;
import io.holdfast.node.store.Entry;
import io.holdfast.node.store.Keyspace;
import io.holdfast.node.store.Reclaimer;
import io.holdfast.node.store.Store;
import io.holdfast.node.store.StoreException;
import io.holdfast.node.text.RespWriter;
import io.holdfast.node.tracking.ClientTracker;
import io.holdfast.node.tracking.KeyTracker;
import java.util.Arrays;
import java.util.Objects;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One run of one command: all that its handler is given.
 *
 * <p>A handler checks its arguments, then changes entries, then replies. If it changed anything,
 * the command is logged as it came and a replica runs it again, at the same {@link #now}. So it
 * must do the same there, whatever the order of that node's hash tables, or else {@link #log} its
 * effects. If it fails after a change, the log gets what it left in its keys.
 */
public final class Call {
  private static final Logger LOG = LoggerFactory.getLogger(Call.class);

  /** How far a transaction or script may go over the limit before keys vanish in its midst. */
  private static final long NESTED_OVERDRAFT = 16 << 20;

  private static final int STEPS_PER_BREATH = 1 << 15;

  private final Executor executor;
  private final Journal journal;
  private final Keyspace keyspace;
  private final boolean nested;
  private @Nullable Call inner;
  private @Nullable Args nestedArgs;

  private @Nullable Session session;
  private @Nullable Command command;
  private @Nullable Args args;
  private @Nullable Reply reply;
  private @Nullable Object[] locals = {};
  private int steps;
  private boolean logged;
  private boolean ranOthers;
  private boolean sleeping;

  Call(Executor executor, Journal journal, boolean nested) {
    this.executor = executor;
    this.journal = journal;
    this.keyspace = journal.keyspace();
    this.nested = nested;
  }

  public Args args() {
    return Objects.requireNonNull(args);
  }

  public Reply reply() {
    return Objects.requireNonNull(reply);
  }

  public Session session() {
    return Objects.requireNonNull(session);
  }

  public Command command() {
    return Objects.requireNonNull(command);
  }

  public Engine engine() {
    return executor.engine();
  }

  public Keyspace keyspace() {
    return keyspace;
  }

  public long now() {
    return keyspace.now();
  }

  /** The key that argument {@code i} names. */
  public Entry key(int i) {
    if (session().options.noTouch) {
      return peek(i);
    }
    Args words = args();
    return noteIfMissed(
        keyspace.open(session().db, words.address(i), words.length(i), words.hash(i)));
  }

  /** The same, without counting as a use of the key. */
  public Entry peek(int i) {
    Args words = args();
    return noteIfMissed(
        keyspace.peek(session().db, words.address(i), words.length(i), words.hash(i)));
  }

  private Entry noteIfMissed(Entry entry) {
    if (!entry.exists() && command().is(Flag.READONLY)) {
      notify(Notice.MISS, "keymiss", entry);
    }
    return entry;
  }

  /** A key that is not an argument, for a command that locks the whole store. */
  public Entry key(long address, int length) {
    if (!isReplay() && !executor.guard().admits(address, length)) {
      throw new CommandException(KeySlot.CROSS_SLOT);
    }
    return keyspace.open(session().db, address, length, Hash.of(address, length));
  }

  /** This call's instance of a reusable object, as the last command left it. */
  @SuppressWarnings("unchecked") // A slot is only ever filled by its own Local.
  public <T> T local(Local<T> local) {
    if (local.slot >= locals.length) {
      locals = Arrays.copyOf(locals, local.slot + 1);
    }
    Object instance = locals[local.slot];
    if (instance == null) {
      instance = local.initial.get();
      locals[local.slot] = instance;
    }
    return (T) instance;
  }

  /** Refuses an overlong key now, for a write that opens its keys one after another. */
  public void checkKeyLengths() {
    Keys keys = command().keys();
    for (int i = keys.next(args(), 0); i != 0; i = keys.next(args(), i)) {
      if (args().length(i) > Store.LONGEST_KEY) {
        throw CommandException.of(StoreException.Reason.KEY_TOO_LONG);
      }
    }
  }

  /** Raises a keyspace notification, if they are on. */
  public void notify(Notice kind, String event, Entry entry) {
    if (engine().publishing().notifier() != null) {
      journal.notify(kind, event, entry.db(), entry.keyAddress(), entry.keyLength());
    }
  }

  /** The same for a removal of elements, and then {@code del} if they were the last. */
  public void notifyRemoval(Notice kind, String event, Entry entry) {
    if (engine().publishing().notifier() != null) {
      notify(kind, event, entry);
      if (!entry.exists()) {
        notify(Notice.GENERIC, "del", entry);
      }
    }
  }

  /** Tells observers that a database was flushed or swapped. */
  public void changedAll(int db) {
    engine().keyEvents().changedAll(db);
    keyTracker().changedAll(db);
  }

  public KeyTracker keyTracker() {
    return journal.keyTracker();
  }

  /** Has the other shards report keys with the tracker's prefixes, before the reply leaves. */
  public void broadcastFromOtherShards(ClientTracker tracker) {
    Router router = executor.router();
    if (router != null) {
      router.broadcastTo(tracker, reply());
    }
  }

  /** Whether there is a log to write to. If not, {@link #log} may as well be skipped. */
  public boolean isLogging() {
    return journal.isLogging();
  }

  /**
   * Starts a command of this many words to be logged in place of this one; write each as a bulk
   * string. Several make one atomic record. Open every entry first.
   */
  public RespWriter log(int words) {
    logged = true;
    RespWriter out = journal.gatherEffect(session().db);
    out.array(words);
    return out;
  }

  /** Logs this command as it came, though it changed no key. */
  public void logAsIs() {
    logged = true;
    journal.record(session().db, args(), !nested);
  }

  /** The size so far of the record that this command's changes join. */
  public long loggedBytes() {
    return journal.gatheredBytes();
  }

  /** Runs this with the log's offset once the command, or the one it is inside, is logged. */
  public void afterLogging(LongConsumer delivery, long bytes) {
    // A replica's own subscribers are no reason to fail its master's record.
    if (!journal.afterLogging(delivery, bytes) && !isReplay()) {
      throw new CommandException("OOM this transaction or script has published too much");
    }
  }

  /**
   * Puts the messages already pushed to this client before the reply, which must not have begun. A
   * RESP2 client that is told it has no subscriptions would take a late one for its next reply.
   */
  public void flushPushes() {
    if (!nested && session().entrance != Entrance.LINK) {
      executor.appendPushes(session(), reply().buffer());
    }
  }

  /** Whether this runs inside a transaction or script, or from the log. It cannot sleep then. */
  public boolean isNested() {
    return nested;
  }

  /** Whether this comes from the log or a snapshot. */
  public boolean isReplay() {
    return keyspace.role() == Keyspace.Role.REPLAY;
  }

  /** Whether this is a client's command on a replica. Only for one that uses the store. */
  public boolean isOnReplica() {
    return keyspace.role() == Keyspace.Role.REPLICA;
  }

  /** Makes room for nested writes before the first of them. Returns false if the node is full. */
  public boolean makeRoom(long bytes) {
    return keyspace.reclaimer().makeRoom(bytes) != Reclaimer.Room.FULL;
  }

  /**
   * Ends this run with no reply. The command runs again from the top when its session's link is
   * woken or the time is up, and is over when a run does not call this.
   *
   * @param timeoutMillis counted from the first run; 0 for none
   */
  public void sleep(Session.Wait wait, long timeoutMillis) {
    sleeping = true;
    session().current.sleep(wait, timeoutMillis);
  }

  /** What an earlier run of this command went to sleep on, if there was one. */
  public Session.@Nullable Wait waitingFor() {
    return nested ? null : session().current.sleepingOn();
  }

  public boolean timedOut() {
    boolean over = session().current.hasTimedOut();
    if (over && session().current.failsOnTimeout()) {
      throw new CommandException("UNBLOCKED client unblocked via CLIENT UNBLOCK");
    }
    return over;
  }

  /**
   * Runs a command inside this one, which holds its locks. Its error, if any, is its reply, and its
   * changes join this command's record.
   */
  public void run(Command command, Args args, Reply reply) {
    if (inner == null) {
      inner = new Call(executor, journal, true);
    }
    logged = true;
    ranOthers = true;
    if (executor.refusals().isTooNew(command) && !isReplay()) {
      reply.error(executor.refusals().whyTooNew(command));
      return;
    }
    String ban = isReplay() ? null : executor.whyBanned(command);
    if (ban != null) {
      reply.error(ban);
      return;
    }
    if (!isReplay() && !executor.guard().admits(session(), command, args)) {
      reply.error(KeySlot.CROSS_SLOT);
      return;
    }
    long mark = reply.mark();
    long began = executor.stats().begin(session(), command, args, command().is(Flag.RUNS_SCRIPT));
    inner.invoke(session(), command, args, reply);
    executor.stats().end(began, session(), command, args, reply.mark() - mark);
  }

  /** Lets the commands that this one runs use several slots. It must check them itself. */
  public void allowAnySlot() {
    executor.guard().lift();
  }

  /** Runs the rest of this command, and logs it, as of an earlier time. */
  public void runAt(long epochMillis) {
    journal.assume(keyspace.role(), epochMillis);
  }

  /** Room for the words of the commands to {@link #run}. */
  public Args nestedArgs() {
    if (nestedArgs == null) {
      nestedArgs = new Args();
    }
    return nestedArgs;
  }

  /**
   * Serves the thread's other connections for a moment, without giving up any lock. A command that
   * may run for long calls this every few milliseconds.
   */
  public void breathe() {
    if (!isReplay()) {
      executor.breathe(); // A record is applied in one go: its link must not stir meanwhile.
    }
  }

  /** Counts one small step of a loop that may be long, and breathes after very many. */
  public void step() {
    if (++steps % STEPS_PER_BREATH == 0) {
      breathe();
    }
  }

  /** Returns false if the command went to sleep. */
  boolean invoke(Session session, Command command, Args args, Reply reply) {
    bind(session, command, args, reply);
    boolean writes = command.is(Flag.WRITE);
    reply.setRefusable(!writes);
    long mark = reply.mark();
    long changes = keyspace.changes();
    int db = session.db;
    int begun = keyspace.begin(writes);
    if (session.tracker != null && command.usesStore()) {
      keyTracker().begin(session.tracker, command.is(Flag.READONLY));
    }
    boolean failed = true;
    boolean broke = false;
    keyspace.showPlaceholders(command.is(Flag.SEES_PLACEHOLDERS));
    try {
      if (nested && writes) {
        admitNestedWrite();
      }
      ((Row) command).handler.run(this);
      failed = false;
    } catch (CommandException e) {
      fail(mark, e);
    } catch (StoreException e) {
      fail(mark, CommandException.of(e.reason()));
    } catch (Postponed e) {
      reply.buffer().truncate(mark);
      keyspace.end(begun);
      throw e;
    } catch (RuntimeException | Error e) {
      broke = true;
      LOG.error("{} failed", command, e);
      fail(mark, CommandException.error("internal error in '" + command + "': see the log"));
    }
    keyspace.end(begun);
    if (failed) {
      // A handler that breaks may not have said yet that it changed a value in place.
      logFailure(db, keyspace.changes() != changes || (broke && writes && command.keys().any()));
    } else if (keyspace.changes() != changes && !logged) {
      journal.record(db, args, !nested);
    }
    return !sleeping;
  }

  /** The commands of a transaction or script have each logged their own part. */
  private void logFailure(int db, boolean changed) {
    if (journal.isLogging() && !ranOthers) {
      boolean retracted = logged && journal.retractEffect();
      if (changed || retracted) {
        FailedWrite.log(this, journal, db);
      }
    }
  }

  // Storing a reference costs a garbage collector's barrier; in a pipeline these seldom change.
  @SuppressWarnings("ReferenceEquality")
  private void bind(Session session, Command command, Args args, Reply reply) {
    if (session != this.session || args != this.args || reply != this.reply) {
      this.session = session;
      this.args = args;
      this.reply = reply;
    }
    if (command != this.command) {
      this.command = command;
    }
    steps = 0;
    logged = false;
    ranOthers = false;
    sleeping = false;
  }

  private void admitNestedWrite() {
    if (isOnReplica()) {
      throw CommandException.readOnly();
    }
    if (command().is(Flag.DENYOOM) && !isReplay() && !makeRoom(args().bytes() - NESTED_OVERDRAFT)) {
      throw CommandException.of(StoreException.Reason.OUT_OF_MEMORY);
    }
  }

  private void fail(long mark, CommandException error) {
    reply().buffer().truncate(mark);
    reply().error(error.text());
    executor.stats().failed(command());
    executor.refusals().countError(error.text());
  }
}

package io.holdfast.node.command;

import io.holdfast.node.cluster.Gate;
import io.holdfast.node.command.acl.Denial;
import io.holdfast.node.command.observe.Tally;
import io.holdfast.node.log.ReplicationLog;
import io.holdfast.node.memory.Buffer;
import io.holdfast.node.store.Keyspace;
import io.holdfast.node.store.Locks;
import io.holdfast.node.store.Reclaimer;
import io.holdfast.node.store.Refusal;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Runs commands on one thread: takes their locks, checks that the node may serve them, makes room,
 * calls the handler and logs what it did. It never waits. If a command cannot run yet, it says why,
 * and the front end offers the command again later.
 */
public final class Executor implements AutoCloseable {
  /** What became of a command. All but {@code DONE} leave no reply. */
  public enum Outcome {
    DONE,
    /** A lock is held, or replicas are behind: try again in a moment. */
    CONTENDED,
    /** No role, no lease or no room for the reply: try again at the next gate or tick. */
    GATED,
    /** Try again when the session is woken or its wait is over. */
    ASLEEP,
    /** Only for {@link Entrance#LINK}: this node is not serving the command's keys as master. */
    ELSEWHERE
  }

  /** How long commands wait for a failover before they are refused. */
  public static final long LONGEST_HOLD = TimeUnit.SECONDS.toNanos(5);

  /** Other clients' commands are behind a forwarded one, and its sender can hold it instead. */
  private static final long LONGEST_LINK_HOLD = TimeUnit.SECONDS.toNanos(1);

  private final Engine engine;
  private final Journal journal;
  private final Keyspace keyspace;
  private final Locks locks;
  private final Call call;
  private final Call replayed;
  private final ExactlyOnce once;
  private final RoomMaker roomMaker;
  private final Runnable breath;
  private final Tally tally;
  private final SlotGuard guard = new SlotGuard();
  private final Batch batch = new Batch();
  private final Reply reply = new Reply(new Buffer());

  /** The partition that stands in when a command has no key, yet must hold some lock. */
  private final int home;

  private long now;
  private long nanos;
  private boolean needsLease;
  private boolean crowded;
  private long commands;
  private long errors;

  /**
   * Makes the executor of one thread.
   *
   * @param number tells this thread from the others
   * @param breath what {@link Call#breathe} does
   */
  public Executor(Engine engine, int number, Runnable breath) {
    this.engine = engine;
    this.journal = new Journal(engine, engine.store());
    this.keyspace = journal.keyspace();
    this.locks = keyspace.locks();
    this.call = new Call(this, journal, false);
    this.replayed = new Call(this, journal, true);
    this.once = new ExactlyOnce(this, journal);
    this.roomMaker = new RoomMaker(engine.store(), keyspace.reclaimer());
    this.breath = breath;
    this.tally = new Tally(engine.statistics());
    this.home = number % engine.store().partitions();
    engine.register(this);
  }

  public Engine engine() {
    return engine;
  }

  public Keyspace keyspace() {
    return keyspace;
  }

  /** For the front end to fill. */
  public Batch batch() {
    return batch;
  }

  /** Where replies gather, until the front end takes them. */
  public Reply reply() {
    return reply;
  }

  /** Reads the clocks, for the requests that have arrived by now. */
  public void readClocks() {
    now = engine.clock().millis();
    nanos = System.nanoTime();
    tally.pace(nanos);
  }

  /** Says whether clients' unsent replies are over their budget. Large reads then wait. */
  public void setCrowded(boolean crowded) {
    this.crowded = crowded;
  }

  /** Runs a client's command, or writes the reason why not. */
  public Outcome execute(Session session, @Nullable Command command, Args args, Reply reply) {
    if (command == null || (command.is(Flag.INTERNAL) && !mayRunInternal(session, command))) {
      return reject(
          session, engine.table().resolve(args), reply, engine.table().whyNot(args).text());
    }
    String objection = objection(session, command, args);
    if (objection != null) {
      return refuse(session, command, reply, objection);
    }
    session.lastActiveAt = now;
    if (!command.equals(session.lastCommand)) {
      session.lastCommand = command;
    }
    Outcome routed =
        session.router == null ? null : session.router.route(command, args, reply, this);
    if (routed != null) {
      return routed;
    }
    if (session.transaction != null && !command.is(Flag.NOT_QUEUED)) {
      return enqueue(session, session.transaction, command, args, reply);
    }
    if (!command.usesStore()) {
      journal.assume(Keyspace.Role.READER, now);
      return invoke(session, command, args, reply);
    }
    if (!lock(session, command, args)) {
      return Outcome.CONTENDED;
    }
    try {
      return executeLocked(session, command, args, reply);
    } finally {
      journal.commit();
      locks.release();
    }
  }

  private static boolean mayRunInternal(Session session, Command command) {
    return session.entrance == Entrance.LINK || (session.memcached && command.is(Flag.MEMCACHED));
  }

  private @Nullable String objection(Session session, Command command, Args args) {
    if (!session.authenticated && !command.is(Flag.NO_AUTH)) {
      return "NOAUTH Authentication required.";
    }
    Denial denial = session.denial(command, args);
    // An ACL SETUSER that took away its own user's rights still gets its answer.
    if (denial != null && !(session.isSleeping() && command.is(Flag.ADMIN))) {
      return "NOPERM " + denial.brief();
    }
    if (session.subscriptions > 0 && session.protocol == 2 && !command.is(Flag.WHILE_SUBSCRIBED)) {
      return "ERR Can't execute '"
          + command
          + "': only (P|S)SUBSCRIBE / (P|S)UNSUBSCRIBE / PING / QUIT / RESET are allowed in this"
          + " context";
    }
    String busy = engine.busyError();
    if (busy == null || command.is(Flag.ALLOW_BUSY)) {
      return null;
    }
    // A command that was asleep before the script began, or may have run, waits for its locks.
    return session.isSleeping() || (args.isWrapped() && args.isResent()) ? null : busy;
  }

  private Outcome enqueue(
      Session session, Session.Transaction transaction, Command command, Args args, Reply reply) {
    try {
      if (command.is(Flag.NO_MULTI) || args.isWrapped()) {
        throw CommandException.error("Command not allowed inside a transaction");
      }
      if (command.is(Flag.WRITE) && engine.gate().mode() == Gate.Mode.REPLICA) {
        throw CommandException.readOnly();
      }
      transaction.queue(command, args);
    } catch (CommandException e) {
      return reject(session, command, reply, e.text());
    }
    reply.simple("QUEUED");
    return Outcome.DONE;
  }

  private boolean lock(Session session, Command command, Args args) {
    want(locks, command, args);
    if (command.is(Flag.RUNS_QUEUE) && session.transaction != null) {
      session.transaction.wantLocks(locks);
    }
    if (!locks.wantsAny()) {
      locks.wantPartition(home);
    }
    return locks.acquire();
  }

  /** Asks for the locks that a command needs. */
  public static void want(Locks locks, Command command, Args args) {
    if (command.is(Flag.WHOLE_STORE)) {
      locks.wantAll();
      return;
    }
    Keys keys = command.keys();
    for (int i = keys.next(args, 0); i != 0; i = keys.next(args, i)) {
      locks.wantKey(args.hash(i));
    }
  }

  /** The gate is read under the locks, so whoever shuts it and then takes them all is alone. */
  private Outcome executeLocked(Session session, Command command, Args args, Reply reply) {
    Gate gate = engine.gate();
    boolean master = gate.mode() == Gate.Mode.MASTER;
    if (gate.mode() == Gate.Mode.REPLICA) {
      if (session.entrance == Entrance.LINK || session.entrance == Entrance.MASTERS) {
        return misplaced(session, command, reply);
      } else if (command.is(Flag.WRITE)) {
        return reject(session, command, reply, CommandException.readOnly().text());
      }
    }
    if (!gate.admits(nanos)) {
      return hold(session, command, reply, whyShut(gate));
    }
    SlotTable.State slots = guard.enter(engine.slots(), session, command, args);
    if (slots != SlotTable.State.MINE) {
      return slots == SlotTable.State.PAUSED
          ? hold(session, command, reply, "this slot is being moved")
          : misplaced(session, command, reply);
    }
    session.heldSince = 0;
    if (master && (command.is(Flag.WRITE) || command.is(Flag.MAY_REPLICATE)) && engine.isBehind()) {
      return Outcome.CONTENDED;
    }
    if (master && engine.delayedFlush().isDue(now)) {
      return Outcome.CONTENDED;
    }
    journal.assume(master ? Keyspace.Role.MASTER : Keyspace.Role.READER, now);
    needsLease |= master;
    return master && args.isWrapped()
        ? once.execute(session, command, args, reply)
        : run(session, command, args, reply);
  }

  /** Runs a command that has its locks and has passed the gate. */
  Outcome run(Session session, Command command, Args args, Reply reply) {
    if (command.is(Flag.DENYOOM)) {
      Reclaimer.Room room = roomMaker.forCommand(session, args.bytes(), nanos);
      if (room == Reclaimer.Room.CONTENDED) {
        return Outcome.CONTENDED;
      }
      if (room == Reclaimer.Room.FULL && !command.is(Flag.MEMCACHED)) {
        return reject(
            session, command, reply, CommandException.of(Refusal.Reason.OUT_OF_MEMORY).text());
      }
    }
    Outcome outcome =
        crowded
                && (command.is(Flag.READONLY) || command.is(Flag.REPEATABLE))
                && !command.is(Flag.WHOLE_STORE)
            ? invokeIfSmall(session, command, args, reply)
            : invoke(session, command, args, reply);
    if (command.is(Flag.WHOLE_STORE) || command.is(Flag.RUNS_QUEUE)) {
      awaitWholeLog();
    }
    return outcome;
  }

  /** Otherwise each of a thousand slow clients could have a copy of one large value waiting. */
  private Outcome invokeIfSmall(Session session, Command command, Args args, Reply reply) {
    reply.keepSmall(true);
    try {
      return invoke(session, command, args, reply);
    } catch (Postponed e) {
      return Outcome.GATED;
    } finally {
      reply.keepSmall(false);
    }
  }

  /** Holds the reply until everything logged so far has committed. */
  void awaitWholeLog() {
    ReplicationLog log = engine.log();
    if (log != null && journal.isLogging()) {
      keyspace.see(log.tail());
    }
  }

  Outcome invoke(Session session, Command command, Args args, Reply reply) {
    long began = tally.begin(session, command, args, false);
    if (!call.invoke(session, command, args, reply)) {
      return Outcome.ASLEEP;
    }
    tally.end(began, session, command, args);
    session.endWait();
    commands++;
    return Outcome.DONE;
  }

  /** The command was sent here by a map that is behind, or ahead of, what this node has done. */
  private Outcome misplaced(Session session, Command command, Reply reply) {
    return session.entrance == Entrance.LINK
        ? Outcome.ELSEWHERE
        : hold(session, command, reply, "this slot is between two masters");
  }

  /** Lets a command wait for a failover or a move, and refuses it if that takes too long. */
  public Outcome hold(Session session, Command command, Reply reply, String why) {
    if (session.heldSince == 0 || nanos - session.heldSince > 2 * LONGEST_HOLD) {
      session.heldSince = nanos;
    }
    long held = nanos - session.heldSince;
    if (session.entrance == Entrance.LINK) {
      return held < LONGEST_LINK_HOLD ? Outcome.GATED : Outcome.ELSEWHERE;
    }
    String code = session.entrance == Entrance.CLUSTER ? "CLUSTERDOWN " : "MASTERDOWN ";
    return held < LONGEST_HOLD ? Outcome.GATED : refuse(session, command, reply, code + why);
  }

  private static String whyShut(Gate gate) {
    return switch (gate.mode()) {
      case NO_ROLE -> "the sentinels have not given this node a role";
      case REPLICA -> "this replica is not in sync with a master";
      case MASTER, PAUSED -> "this master has lost touch with its replicas";
    };
  }

  /** A router has found the command another node, so it no longer waits for anything here. */
  public Outcome passOn(Session session) {
    session.heldSince = 0;
    session.endWait();
    return Outcome.DONE;
  }

  /** A client takes any answer to EXEC for the end of its transaction, so a refusal ends it too. */
  public Outcome refuse(Session session, Command command, Reply reply, String error) {
    if (!command.is(Flag.RUNS_QUEUE) || session.transaction == null) {
      return reject(session, command, reply, error);
    }
    session.transaction.end();
    boolean asItIs = error.startsWith("MOVED") || error.equals(KeySlot.CROSS_SLOT);
    return reject(
        session, command, reply, asItIs ? error : CommandException.execAborted(error).text());
  }

  private Outcome reject(Session session, @Nullable Command command, Reply reply, String error) {
    if (command != null && !command.is(Flag.INTERNAL)) {
      tally.rejected(command);
    }
    return refuse(session, reply, error);
  }

  /** Answers a request with an error instead of running it, which dooms a transaction. */
  public Outcome refuse(Session session, Reply reply, String error) {
    if (session.transaction != null) {
      session.transaction.fail();
    }
    session.endWait();
    reply.error(error);
    countError(error);
    return Outcome.DONE;
  }

  /** Runs a command from the log or a snapshot. The caller holds every partition. */
  public void replay(Session session, Command command, Args args, long mastersNow) {
    journal.assume(Keyspace.Role.REPLAY, mastersNow);
    replayed.invoke(session, command, args, reply);
    reply.buffer().reset();
    journal.commit();
  }

  /**
   * Does the node's own work on the store, such as expiry, as a master if the gate says so.
   *
   * @param wanted says which locks to take
   * @return false, with nothing done, if others hold them
   */
  public boolean withLocks(Consumer<Locks> wanted, Runnable work) {
    wanted.accept(locks);
    if (!locks.acquire()) {
      return false;
    }
    try {
      readClocks();
      Gate gate = engine.gate();
      boolean master = gate.mode() == Gate.Mode.MASTER && gate.admits(nanos);
      journal.assume(master ? Keyspace.Role.MASTER : Keyspace.Role.READER, now);
      work.run();
      return true;
    } finally {
      journal.commit();
      locks.release();
    }
  }

  /** Runs a command that has no words and no client, inside {@link #withLocks}. */
  public void runOwn(Command command) {
    call.invoke(new Session(0, Session.Link.NOBODY, now), command, new Args(), reply);
  }

  /**
   * Counts the bytes of a large request that is still arriving against {@code maxmemory}. Repay
   * them through the pool.
   *
   * @return how many were counted, which is fewer if the turn ran out; or -1 if there is no room
   */
  public long borrow(long bytes) {
    long[] lent = {bytes};
    withLocks(
        wanted -> wanted.wantPartition(home), () -> lent[0] = roomMaker.forInput(bytes, nanos));
    engine.store().pool().charge(Math.max(0, lent[0]));
    return lent[0];
  }

  /** Whether the turn ran out while room was being made, so that another is due at once. */
  public boolean takeYielded() {
    return roomMaker.takeYielded();
  }

  /** Whether a reply since the last call came from a master's store, and so needs its lease. */
  public boolean takeNeedsLease() {
    boolean needed = needsLease;
    needsLease = false;
    return needed;
  }

  public long commands() {
    return commands;
  }

  public long errors() {
    return errors;
  }

  public long expiredKeys() {
    return journal.expired();
  }

  public long evictedKeys() {
    return journal.evicted();
  }

  public Tally tally() {
    return tally;
  }

  SlotGuard guard() {
    return guard;
  }

  void countError(String text) {
    errors++;
    engine.statistics().countError(text);
  }

  void breathe() {
    breath.run();
    readClocks(); // For the commands behind this one, or a time to live would start in the past.
  }

  @Override
  public void close() {
    journal.close();
    batch.close();
    reply.buffer().close();
  }
}

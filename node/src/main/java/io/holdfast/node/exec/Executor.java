package io.holdfast.node.exec;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.holdfast.node.cluster.ServingState;
import io.holdfast.node.command.Args;
import io.holdfast.node.command.Command;
import io.holdfast.node.command.CommandException;
import io.holdfast.node.command.Flag;
import io.holdfast.node.command.Keys;
import io.holdfast.node.command.Postponed;
import io.holdfast.node.command.Reply;
import io.holdfast.node.memory.Buffer;
import io.holdfast.node.memory.Mem;
import io.holdfast.node.session.Entrance;
import io.holdfast.node.session.Session;
import io.holdfast.node.stats.ThreadStats;
import io.holdfast.node.store.Keyspace;
import io.holdfast.node.store.Locks;
import io.holdfast.node.store.Reclaimer;
import io.holdfast.node.store.StoreException;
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
    /** The turn ran out while room was being made: try again after the other clients. */
    YIELDED,
    /** A lock is held, or replicas are behind: try again in a moment. */
    CONTENDED,
    /** No role, no lease or no room for the reply: try again at the next serving state or tick. */
    DEFERRED,
    /** Try again when the session is woken or its wait is over. */
    ASLEEP,
    /** Only for {@link Entrance#LINK}: this node is not serving the command's keys as master. */
    ELSEWHERE
  }

  private final Engine engine;
  private final Journal journal;
  private final Keyspace keyspace;
  private final Locks locks;
  private final Call call;
  private final Call replayed;
  private final ExactlyOnce once;
  private final RoomMaker roomMaker;
  private final Runnable breath;
  private final ThreadStats stats;
  private final Refusals refusals;
  private final SlotGuard guard = new SlotGuard();
  private final Batch batch = new Batch();
  private final Reply reply = new Reply(new Buffer());

  /** The partition that stands in when a command has no key, yet must hold some lock. */
  private final int home;

  private long now;
  private long nanos;

  /** The client whose turn it is. */
  private ReplyConditions conditions = new ReplyConditions();

  private @Nullable Router router;

  /** As of the start of the command that is running, so that none is refused half-way. */
  private ServingState.@Nullable WriteBan writeBan;

  private long longestRead = Reply.LONGEST;
  private long commands;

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
    this.stats = engine.statistics().forThread();
    this.refusals = new Refusals(engine, stats);
    this.home = number % engine.store().partitions();
    engine.executors().register(this);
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

  private void readClocks() {
    now = engine.clock().millis();
    nanos = System.nanoTime();
    stats.pace(nanos);
  }

  /**
   * Prepares for the requests of one client that have arrived by now.
   *
   * @param conditions gets what their replies must wait for
   * @param router null on a node that stands alone
   * @param longestRead how long a reply the client has room for; a read that would make a longer
   *     one waits
   */
  public void beginTurn(ReplyConditions conditions, @Nullable Router router, long longestRead) {
    this.conditions = conditions;
    this.router = router;
    this.longestRead = longestRead;
    readClocks();
  }

  /** Puts the messages that were pushed to the client among its replies. */
  public void appendPushes(Session session, Buffer replies) {
    conditions.awaitCommit(session.link.movePushesTo(replies));
  }

  /** Runs a client's command, or writes the reason why not. */
  public Outcome execute(Session session, @Nullable Command command, Args args, Reply reply) {
    Outcome outcome =
        args.isWrapped() && args.isResent()
            ? admitResend(session, command, args, reply)
            : admit(session, command, args, reply);
    if (outcome == Outcome.DONE) {
      session.info.countCommand();
    }
    return outcome;
  }

  private Outcome admitResend(Session session, @Nullable Command command, Args args, Reply reply) {
    session.current.setInDoubt(true);
    try {
      return admit(session, command, args, reply);
    } finally {
      session.current.setInDoubt(false);
    }
  }

  /** Answers a resend that cannot be received whole. See {@link ExactlyOnce#recall}. */
  public Outcome recall(Session session, long token, Reply reply, String error) {
    keyspace.forgetSeen();
    boolean ran =
        withLocks(
            wanted -> wanted.wantPartition(home),
            () -> {
              if (once.recall(session, token, reply, error)) {
                conditions.awaitLease();
                conditions.awaitRecall(engine.tracking().outstanding());
              }
              conditions.awaitCommit(journal.commit());
            });
    return ran ? Outcome.DONE : Outcome.CONTENDED;
  }

  private Outcome admit(Session session, @Nullable Command command, Args args, Reply reply) {
    if (command == null || (command.is(Flag.INTERNAL) && !session.login.mayRunInternal())) {
      return refusals.reject(
          session, engine.table().resolve(args), reply, engine.table().whyNot(args).text());
    }
    String objection = refusals.objection(session, command, args);
    if (objection != null) {
      return refusals.refuse(session, command, reply, objection);
    }
    if (refusals.isTooNew(command)) {
      return refusals.tooNew(session, command, reply);
    }
    if (engine.admission().pause().holds(session, command)) {
      return refusals.paused(session, command, reply);
    }
    session.info.noteCommand(command, now);
    Outcome routed = router == null ? null : router.route(command, args, reply, this);
    if (routed != null) {
      return routed;
    }
    if (session.transaction != null && !command.is(Flag.NOT_QUEUED)) {
      return enqueue(session, session.transaction, command, args, reply);
    }
    if (!command.usesStore()) {
      journal.assume(Keyspace.Role.REPLICA, now);
      return invoke(session, command, args, reply);
    }
    if (!lock(session, command, args)) {
      return Outcome.CONTENDED;
    }
    keyspace.forgetSeen();
    try {
      return executeLocked(session, command, args, reply);
    } finally {
      conditions.awaitCommit(journal.commit());
      conditions.awaitRecall(journal.keyTracker().endCommand());
      locks.release();
    }
  }

  private Outcome enqueue(
      Session session, Session.Transaction transaction, Command command, Args args, Reply reply) {
    try {
      if (command.is(Flag.NO_MULTI) || args.isWrapped()) {
        throw CommandException.error("Command not allowed inside a transaction");
      }
      if (command.is(Flag.WRITE)
          && engine.admission().servingState().mode() == ServingState.Mode.REPLICA) {
        throw CommandException.readOnly();
      }
      transaction.queue(command, args);
    } catch (CommandException e) {
      return refusals.reject(session, command, reply, e.text());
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

  /**
   * The serving state is read under the locks, so whoever shuts it and then takes them all is
   * alone.
   */
  private Outcome executeLocked(Session session, Command command, Args args, Reply reply) {
    ServingState servingState = engine.admission().servingState();
    boolean master = servingState.mode() == ServingState.Mode.MASTER;
    if (servingState.mode() == ServingState.Mode.REPLICA) {
      if (session.entrance == Entrance.LINK || session.entrance == Entrance.MASTERS) {
        return refusals.misplaced(session, command, reply);
      } else if (command.is(Flag.WRITE)) {
        return refusals.reject(session, command, reply, CommandException.readOnly().text());
      } else if (session.current.isInDoubt()) {
        return refusals.refuse(session, command, reply, CommandException.readOnly().text());
      }
    }
    if (!servingState.admits(nanos)) {
      return refusals.holdAt(servingState, session, command, reply);
    }
    SlotTable.State slots = guard.enter(engine.admission().slots(), session, command, args);
    if (slots != SlotTable.State.MINE) {
      return slots == SlotTable.State.PAUSED
          ? refusals.hold(session, command, reply, "this slot is being moved")
          : refusals.misplaced(session, command, reply);
    }
    boolean writes = master && command.mayWrite();
    if (writes && LargeValues.awaitMove(engine, session, command, args)) {
      return refusals.hold(session, command, reply, "a large key of this command is being moved");
    }
    session.current.endHold();
    writeBan = writes ? servingState.writeBan() : null;
    if (writeBan != null && WriteBans.refuses(writeBan, session, command)) {
      return refusals.refuse(session, command, reply, writeBan.error());
    }
    if (writes
        && (engine.log().isBehind() || LargeValues.awaitSnapshot(engine, session, command, args))) {
      return Outcome.CONTENDED;
    }
    if (command.is(Flag.BLOCKING) && engine.shardState().popsInDoubt().holdsBack(session)) {
      return Outcome.DEFERRED;
    }
    if (master && engine.shardState().delayedFlush().isDue(now)) {
      return Outcome.CONTENDED;
    }
    journal.assume(master ? Keyspace.Role.MASTER : Keyspace.Role.REPLICA, now);
    if (master) {
      conditions.awaitLease();
    }
    return master && args.isWrapped()
        ? once.execute(session, command, args, reply)
        : run(session, command, args, reply);
  }

  /** Runs a command that has its locks and has been admitted. */
  Outcome run(Session session, Command command, Args args, Reply reply) {
    if (command.is(Flag.DENYOOM)) {
      Reclaimer.Room room = roomMaker.forCommand(session, args.bytes(), nanos);
      if (room == Reclaimer.Room.CONTENDED) {
        return Outcome.CONTENDED;
      }
      if (room == Reclaimer.Room.UNFINISHED) {
        return Outcome.YIELDED;
      }
      if (room == Reclaimer.Room.FULL && !command.is(Flag.REPORTS_OOM)) {
        return refusals.reject(
            session,
            command,
            reply,
            CommandException.of(StoreException.Reason.OUT_OF_MEMORY).text());
      }
    }
    Outcome outcome =
        longestRead < Reply.LONGEST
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
    reply.limitTo(longestRead);
    try {
      return invoke(session, command, args, reply);
    } catch (Postponed e) {
      return Outcome.DEFERRED;
    } finally {
      reply.limitTo(Reply.LONGEST);
    }
  }

  /** Holds the reply until everything logged so far has committed. */
  void awaitWholeLog() {
    if (journal.isLogging()) {
      keyspace.see(engine.log().tail());
    }
  }

  Outcome invoke(Session session, Command command, Args args, Reply reply) {
    long mark = reply.mark();
    long began = stats.begin(session, command, args, false);
    if (!call.invoke(session, command, args, reply)) {
      return Outcome.ASLEEP;
    }
    stats.end(began, session, command, args, reply.mark() - mark);
    session.current.end();
    commands++;
    return Outcome.DONE;
  }

  /**
   * Runs a command from the log or a snapshot. The caller holds every partition.
   *
   * @return its error, if it failed; only commands that succeeded are logged
   */
  public @Nullable String replay(Session session, Command command, Args args, long mastersNow) {
    journal.assume(Keyspace.Role.REPLAY, mastersNow);
    replayed.invoke(session, command, args, reply);
    Buffer answer = reply.buffer();
    String error =
        !answer.isEmpty() && Mem.getByte(answer.address()) == '-'
            ? new String(answer.toBytes(), ISO_8859_1).substring(1).strip()
            : null;
    answer.reset();
    journal.commit();
    journal.keyTracker().endCommand();
    return error;
  }

  /**
   * Does the node's own work on the store, such as expiry, as a master if the serving state says
   * so.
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
      ServingState servingState = engine.admission().servingState();
      boolean master =
          servingState.mode() == ServingState.Mode.MASTER && servingState.admits(nanos);
      journal.assume(master ? Keyspace.Role.MASTER : Keyspace.Role.REPLICA, now);
      work.run();
      return true;
    } finally {
      journal.commit();
      journal.keyTracker().endCommand();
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

  public long commands() {
    return commands;
  }

  public long expiredKeys() {
    return journal.expired();
  }

  public long evictedKeys() {
    return journal.evicted();
  }

  public Refusals refusals() {
    return refusals;
  }

  public ThreadStats stats() {
    return stats;
  }

  @Nullable Router router() {
    return router;
  }

  /** The error for a command inside the one that is running, if writes are being refused. */
  @Nullable String whyBanned(Command nested) {
    return writeBan != null && WriteBans.refuses(writeBan, nested) ? writeBan.error() : null;
  }

  Journal journal() {
    return journal;
  }

  SlotGuard guard() {
    return guard;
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

package io.holdfast.node.exec;

import io.holdfast.node.acl.Denial;
import io.holdfast.node.cluster.ServingState;
import io.holdfast.node.command.Args;
import io.holdfast.node.command.Command;
import io.holdfast.node.command.CommandException;
import io.holdfast.node.command.Flag;
import io.holdfast.node.command.KeySlot;
import io.holdfast.node.command.Reply;
import io.holdfast.node.exec.Executor.Outcome;
import io.holdfast.node.session.Entrance;
import io.holdfast.node.session.Session;
import io.holdfast.node.stats.AclLog;
import io.holdfast.node.stats.ThreadStats;
import io.holdfast.protocol.cluster.FormatLevel;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * What one thread does with a command that may not run here and now: it waits, or gets an error.
 */
public final class Refusals {
  /** How long commands wait for a failover before they are refused. */
  public static final long LONGEST_HOLD = TimeUnit.SECONDS.toNanos(5);

  /** Other clients' commands are behind a forwarded one, and its sender can hold it instead. */
  private static final long LONGEST_LINK_HOLD = TimeUnit.SECONDS.toNanos(1);

  private final Engine engine;
  private final ThreadStats stats;
  private long errors;

  Refusals(Engine engine, ThreadStats stats) {
    this.engine = engine;
    this.stats = stats;
  }

  /** The error for a client that may not give this command now, if there is one. */
  @Nullable String objection(Session session, Command command, Args args) {
    if (!session.login.isAuthenticated() && !command.is(Flag.NO_AUTH)) {
      return "NOAUTH Authentication required.";
    }
    Denial denial = session.denial(command, args);
    // An ACL SETUSER that took away its own user's rights still gets its answer.
    if (denial != null && !(session.current.isSleeping() && command.is(Flag.ADMIN))) {
      engine.statistics().aclLog().denied(denial, session, AclLog.Context.of(session));
      return "NOPERM " + denial.brief();
    }
    if (session.listening.subscriptions() > 0
        && session.protocol == 2
        && !command.is(Flag.WHILE_SUBSCRIBED)) {
      return "ERR Can't execute '"
          + command
          + "': only (P|S)SUBSCRIBE / (P|S)UNSUBSCRIBE / PING / QUIT / RESET are allowed in this"
          + " context";
    }
    String busy = engine.admission().busyError();
    if (busy == null || command.is(Flag.ALLOW_BUSY)) {
      return null;
    }
    // A command that was asleep before the script began, or may have run, waits for its locks.
    return session.current.isSleeping() || (args.isWrapped() && args.isResent()) ? null : busy;
  }

  /** Whether some member of the cluster may not understand what this command sends it. */
  boolean isTooNew(Command command) {
    return command.level() > FormatLevel.FIRST
        && !engine.admission().level().allows(command.level());
  }

  /** It waits if the level is about to be learned: a node that forwards has seen it rise. */
  Outcome tooNew(Session session, Command command, Reply reply) {
    return session.entrance == Entrance.LINK || !engine.admission().level().isKnown()
        ? hold(session, command, reply, "the sentinels have not sent this node the cluster map")
        : refuse(session, command, reply, whyTooNew(command));
  }

  String whyTooNew(Command command) {
    return "ERR " + engine.admission().level().whyNot("'" + command + "'");
  }

  /**
   * For a command that CLIENT PAUSE holds. Other clients' commands are behind a forwarded one, so
   * that goes back to its sender.
   */
  Outcome paused(Session session, Command command, Reply reply) {
    return session.entrance == Entrance.LINK
        ? hold(session, command, reply, "this node is paused")
        : Outcome.DEFERRED;
  }

  /** The command was sent here by a map that is behind, or ahead of, what this node has done. */
  Outcome misplaced(Session session, Command command, Reply reply) {
    return session.entrance == Entrance.LINK
        ? Outcome.ELSEWHERE
        : hold(session, command, reply, "this slot is between two masters");
  }

  /** Lets a command wait for a failover or a move, and refuses it if that takes too long. */
  public Outcome hold(Session session, Command command, Reply reply, String why) {
    long held = session.current.hold(2 * LONGEST_HOLD);
    if (session.entrance == Entrance.LINK) {
      return held < LONGEST_LINK_HOLD ? Outcome.DEFERRED : Outcome.ELSEWHERE;
    }
    String code = session.entrance == Entrance.CLUSTER ? "CLUSTERDOWN " : "MASTERDOWN ";
    return held < LONGEST_HOLD ? Outcome.DEFERRED : refuse(session, command, reply, code + why);
  }

  Outcome holdAt(ServingState shut, Session session, Command command, Reply reply) {
    return hold(session, command, reply, whyShut(shut));
  }

  private static String whyShut(ServingState servingState) {
    return switch (servingState.mode()) {
      case NO_ROLE -> "the sentinels have not given this node a role";
      case REPLICA -> "this replica is not in sync with a master";
      case MASTER, PAUSED -> "this master has lost touch with its replicas";
    };
  }

  /** A router has found the command another node, so it no longer waits for anything here. */
  public Outcome passOn(Session session) {
    session.current.endHold();
    session.current.end();
    return Outcome.DONE;
  }

  /** A client takes any answer to EXEC for the end of its transaction, so a refusal ends it too. */
  public Outcome refuse(Session session, Command command, Reply reply, String error) {
    if (!command.is(Flag.RUNS_QUEUE) || session.transaction == null) {
      return reject(session, command, reply, error);
    }
    session.transaction.end();
    boolean asItIs =
        session.current.isInDoubt()
            || error.startsWith("MOVED")
            || error.equals(KeySlot.CROSS_SLOT);
    return reject(
        session, command, reply, asItIs ? error : CommandException.execAborted(error).text());
  }

  Outcome reject(Session session, @Nullable Command command, Reply reply, String error) {
    if (command != null && !command.is(Flag.INTERNAL)) {
      stats.rejected(command);
    }
    return refuse(session, reply, error);
  }

  /** Answers a request with an error instead of running it, which dooms a transaction. */
  public Outcome refuse(Session session, Reply reply, String error) {
    if (session.transaction != null) {
      session.transaction.fail();
    }
    session.current.end();
    String truth = session.current.isInDoubt() ? ExactlyOnce.toResend(error) : error;
    reply.error(truth);
    countError(truth);
    return Outcome.DONE;
  }

  /** How many errors this thread has answered with, its commands' own among them. */
  public long errors() {
    return errors;
  }

  void countError(String text) {
    errors++;
    engine.statistics().countError(text);
  }
}

package io.holdfast.node.exec;

import static io.holdfast.node.command.Flag.FOLLOWS_SLOTS;
import static io.holdfast.node.command.Flag.INTERNAL;
import static io.holdfast.node.command.Flag.NOSCRIPT;
import static io.holdfast.node.command.Flag.NO_MULTI;
import static io.holdfast.node.command.Flag.REPLY_RECORD;
import static io.holdfast.node.command.Flag.WRAPPER;
import static io.holdfast.node.command.Flag.WRITE;
import static java.nio.charset.StandardCharsets.US_ASCII;

import io.holdfast.node.command.Args;
import io.holdfast.node.command.Command;
import io.holdfast.node.command.CommandException;
import io.holdfast.node.command.Family;
import io.holdfast.node.command.Flag;
import io.holdfast.node.command.Keys;
import io.holdfast.node.command.Reply;
import io.holdfast.node.exec.Executor.Outcome;
import io.holdfast.node.memory.Buffer;
import io.holdfast.node.memory.Mem;
import io.holdfast.node.session.Entrance;
import io.holdfast.node.session.Session;
import io.holdfast.node.state.ReplyRecords;
import io.holdfast.node.store.Keyspace;
import io.holdfast.node.text.RespWriter;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.List;

/**
 * Runs a write that came as {@code HF.ONCE token command ...} or {@code HF.AGAIN ...} at most once.
 * Its reply goes into the same log record as its effects, so whichever node has the one has both.
 *
 * <p>Only the record knows whether an earlier send ran. So whatever turns a resend away before that
 * is looked for must either ask for it to be sent again, or admit that the outcome is unknown.
 */
public final class ExactlyOnce {
  private static final String ONCE = "hf.once";
  private static final String AGAIN = "hf.again";

  /** The wrappers' own handler is reached only if {@link #unwrap} found fault with them. */
  public static final Family FAMILY =
      new Family(
          "connection",
          new Row(ONCE, -3, Keys.NONE, ExactlyOnce::refuse, WRAPPER, NOSCRIPT, NO_MULTI),
          new Row(AGAIN, -3, Keys.NONE, ExactlyOnce::refuse, WRAPPER, NOSCRIPT, NO_MULTI),
          new Row(
              ReplyRecords.RECORD,
              3,
              Keys.NONE,
              ExactlyOnce::replay,
              WRITE,
              INTERNAL,
              REPLY_RECORD),
          new Row(
              ReplyRecords.FORGETFUL,
              1,
              Keys.NONE,
              call -> call.engine().shardState().replyRecords().becomeForgetful(),
              WRITE,
              INTERNAL,
              FOLLOWS_SLOTS));

  private static final MemorySegment VERBS = Arena.global().allocateFrom(ONCE + AGAIN);
  private static final int LONGEST_REPLY = 64 << 10;
  private static final byte[] TOO_LARGE =
      "-UNKNOWN the write was applied, but its reply was too large to keep\r\n".getBytes(US_ASCII);
  private static final byte[] NO_SCRIPT = "-NOSCRIPT".getBytes(US_ASCII);

  /** The errors after which a client sends the same token again. They speak of one send only. */
  private static final List<String> ASK_AGAIN =
      List.of("READONLY ", "LOADING ", "MASTERDOWN ", "CLUSTERDOWN ", "TRYAGAIN ", "MOVED ");

  private final Executor executor;
  private final Journal journal;
  private final ReplyRecords records;

  ExactlyOnce(Executor executor, Journal journal) {
    this.executor = executor;
    this.journal = journal;
    this.records = executor.engine().shardState().replyRecords();
  }

  /** Makes a well-formed wrapper's words show the command inside, and returns whether it did. */
  public static boolean unwrap(Args args) {
    boolean wellFormed =
        args.length(1) == ReplyRecords.TOKEN_BYTES
            && ReplyRecords.sequence(args.address(1)) >= 0
            && !args.is(2, ONCE)
            && !args.is(2, AGAIN);
    if (wellFormed) {
      args.unwrap();
    }
    return wellFormed;
  }

  /** Starts a command's words as if they had come in a wrapper with the token at this address. */
  public static void wrap(Args args, long token, boolean again) {
    args.add(VERBS.address() + (again ? ONCE.length() : 0), (again ? AGAIN : ONCE).length());
    args.add(token, ReplyRecords.TOKEN_BYTES);
    args.unwrap();
  }

  /** What to tell a resend that this error stops before its record is looked for. */
  public static String toResend(String error) {
    return ASK_AGAIN.stream().anyMatch(error::startsWith)
        ? error
        : "UNKNOWN an earlier send may have run; this one got: " + error;
  }

  /**
   * Whether this is a resent EXEC with nothing to run and no key to say which shard has its record.
   * A forwarded queue that failed has come to that shard already.
   */
  public static boolean isEnquiry(Session session, Command command) {
    Session.Transaction queue = session.transaction;
    if (!session.current.isInDoubt() || queue == null || !command.is(Flag.RUNS_QUEUE)) {
      return false;
    }
    return queue.hasFailed()
        ? session.entrance != Entrance.LINK
        : queue.size() == 0 && !queue.isWatching();
  }

  /**
   * Answers a resend of which only the token is known. Its keys may be another shard's, so to find
   * no record here proves nothing. The caller holds some partition.
   *
   * @return whether the answer came from the table
   */
  boolean recall(Session session, long token, Reply reply, String error) {
    if (executor.keyspace().role() == Keyspace.Role.MASTER && records.repeat(token, reply)) {
      executor.awaitWholeLog();
      return true;
    }
    executor.refusals().refuse(session, reply, toResend(error));
    return false;
  }

  /** Runs on a master that holds the command's locks and may serve it. */
  Outcome execute(Session session, Command command, Args args, Reply reply) {
    session.current.setInDoubt(false);
    switch (records.claim(args.token(), args.isResent(), reply)) {
      case RUN -> {
        return runAndRecord(session, command, args, reply);
      }
      case WAIT -> {
        return Outcome.CONTENDED;
      }
      case REPEATED -> {}
      case REPLACED -> reply.error("UNKNOWN a later write has replaced this one's record");
      case MAYBE_FORGOTTEN -> reply.error("UNKNOWN the record of this write may have been dropped");
    }
    executor.awaitWholeLog();
    journal.keyTracker().await(executor.engine().tracking().outstanding());
    session.current.end();
    if (command.is(Flag.RUNS_QUEUE) && session.transaction != null) {
      session.transaction.end();
    }
    return Outcome.DONE;
  }

  /** A failure is recorded too, or a delayed first send could succeed after a second had failed. */
  private Outcome runAndRecord(Session session, Command command, Args args, Reply reply) {
    long token = args.token();
    long mark = reply.mark();
    long changes = executor.keyspace().changes();
    Outcome outcome = executor.run(session, command, args, reply);
    Buffer out = reply.buffer();
    // A pop that is undone when its reply is lost must run again, or its job would go out twice.
    if (outcome != Outcome.DONE
        || (command.is(Flag.BLOCKING) && RelayedReceipt.coversCommand(session))
        || (executor.keyspace().changes() == changes && lacksScript(out, mark))) {
      records.release(token);
      return outcome;
    }
    long end = out.size();
    if (end - mark > LONGEST_REPLY) {
      out.append(TOO_LARGE);
      record(session, token, out.address() + end, TOO_LARGE.length);
      out.truncate(end);
    } else {
      record(session, token, out.address() + mark, (int) (end - mark));
    }
    return outcome;
  }

  /** Logs first: a repeat that needs none of these locks waits only for what is in the log. */
  private void record(Session session, long token, long reply, int length) {
    if (journal.isLogging()) {
      RespWriter out = journal.gather(session.db);
      out.array(3);
      out.bulk(ReplyRecords.RECORD);
      out.bulk(token, ReplyRecords.TOKEN_BYTES);
      out.bulk(reply, length);
      journal.commit();
    }
    records.record(token, reply, length);
  }

  /** The client will load the script and send the same token again. */
  private static boolean lacksScript(Buffer out, long mark) {
    boolean matches = out.size() - mark >= NO_SCRIPT.length;
    for (int i = 0; matches && i < NO_SCRIPT.length; i++) {
      matches = Mem.getByte(out.address() + mark + i) == NO_SCRIPT[i];
    }
    return matches;
  }

  private static void replay(Call call) {
    Args args = call.args();
    if (args.length(1) == ReplyRecords.TOKEN_BYTES) {
      call.engine()
          .shardState()
          .replyRecords()
          .record(args.address(1), args.address(2), args.length(2));
    }
  }

  private static void refuse(Call call) {
    throw CommandException.error(
        "'" + call.command() + "' takes a token of 24 bytes and one command that is not wrapped");
  }
}

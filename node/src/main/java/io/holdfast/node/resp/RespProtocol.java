package io.holdfast.node.resp;

import io.holdfast.node.command.Args;
import io.holdfast.node.command.Command;
import io.holdfast.node.command.CommandException;
import io.holdfast.node.command.CommandTable;
import io.holdfast.node.command.Flag;
import io.holdfast.node.command.Reply;
import io.holdfast.node.exec.Batch;
import io.holdfast.node.exec.Executor;
import io.holdfast.node.exec.Executor.Outcome;
import io.holdfast.node.memory.Buffer;
import io.holdfast.node.server.Input;
import io.holdfast.node.server.Input.Admission;
import io.holdfast.node.server.Protocol;
import io.holdfast.node.session.Session;
import io.holdfast.node.store.StoreException;
import org.jspecify.annotations.Nullable;

/** One Redis client's requests: parse a batch, prefetch its keys, run it. */
public final class RespProtocol implements Protocol {
  public static final String TOO_MANY_CLIENTS = "-ERR max number of clients reached\r\n";

  private final RequestParser parser;

  /** The request now arriving cannot be given memory. It is read, dropped and refused. */
  private boolean skipping;

  /** The first bytes of that request have been dropped. */
  private boolean begun;

  /** That request is a resend, and has had its answer from its token alone. */
  private boolean answered;

  public RespProtocol(CommandTable table) {
    this.parser = new RequestParser(table);
  }

  @Override
  public Outcome serve(Session session, Input input, Executor executor) {
    Batch batch = executor.batch();
    try {
      if (!skipping) {
        parser.parse(input.start(), input.end(), session.login.isAuthenticated(), batch);
        if (batch.size() > 0) {
          batch.prefetch(executor.engine().store(), session.db);
          return run(batch, session, input, executor);
        }
        Admission admission = input.keepUnfinished(executor, parser.announcedBytes(), true);
        if (admission == Admission.WAITING) {
          return Outcome.DEFERRED;
        }
        skipping = admission == Admission.REFUSED && parser.isUnfinished();
      }
      if (skipping) {
        return skip(session, input, executor);
      }
    } catch (CommandException malformed) {
      executor.reply().error(malformed.text());
      session.quitting = true;
    }
    return Outcome.DONE;
  }

  @Override
  public @Nullable Parsed parseAhead(Session session, Input input, Batch batch) {
    if (skipping || parser.isUnfinished()) {
      return null;
    }
    try {
      parser.parse(input.start(), input.end(), session.login.isAuthenticated(), batch);
      return batch.size() == 0 ? null : RespProtocol::run;
    } catch (CommandException malformed) {
      return null;
    }
  }

  @Override
  public void writeLastError(String why, Reply reply) {
    reply.error("ERR " + why);
  }

  private static Outcome run(Batch batch, Session session, Input input, Executor executor) {
    Reply reply = executor.reply();
    input.arrived();
    for (int i = 0; i < batch.size() && !session.quitting; i++) {
      Args args = batch.args(i);
      if (args.count() > 0) {
        long mark = reply.mark();
        reply.useProtocol(session.protocol);
        Outcome outcome = executor.execute(session, batch.command(i), args, reply);
        if (outcome != Outcome.DONE) {
          return outcome;
        }
        if (session.tracker != null) {
          session.tracker.commandEnded();
        }
        if (session.options.repliesToSkip > 0) {
          skipReply(mark, batch.command(i), session, executor);
        }
      }
      input.consumeTo(batch.end(i));
      if (reply.mark() >= ENOUGH_OUTPUT) {
        break;
      }
    }
    return Outcome.DONE;
  }

  /** Drops a reply for CLIENT REPLY. What the command pushed to its own client takes its place. */
  private static void skipReply(
      long mark, @Nullable Command command, Session session, Executor executor) {
    session.options.repliesToSkip--;
    Buffer replies = executor.reply().buffer();
    replies.truncate(mark);
    if (command != null && (command.is(Flag.PUBSUB) || command.is(Flag.RUNS_QUEUE))) {
      executor.appendPushes(session, replies);
    }
  }

  /** A resend is answered at once, while its token is at hand; any other request at its end. */
  private Outcome skip(Session session, Input input, Executor executor) {
    String error = CommandException.of(StoreException.Reason.OUT_OF_MEMORY).text();
    long mark = executor.reply().mark();
    if (!begun) {
      long token = session.transaction == null ? parser.resentToken(input.start(), input.end()) : 0;
      answered = token != 0;
      if (answered && executor.recall(session, token, executor.reply(), error) != Outcome.DONE) {
        return Outcome.CONTENDED;
      }
    }
    input.repay();
    input.consumeTo(parser.skip(input.start(), input.end()));
    skipping = parser.isUnfinished() || parser.hasWordsLeft();
    begun = skipping;
    if (!skipping && !answered) {
      executor.refusals().refuse(session, executor.reply(), error);
    }
    if (executor.reply().mark() != mark && session.options.repliesToSkip > 0) {
      skipReply(mark, null, session, executor);
    }
    return Outcome.DONE;
  }
}

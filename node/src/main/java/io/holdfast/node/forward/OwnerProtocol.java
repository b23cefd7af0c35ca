package io.holdfast.node.forward;

import static java.nio.charset.StandardCharsets.US_ASCII;

import io.holdfast.node.command.Args;
import io.holdfast.node.command.Command;
import io.holdfast.node.command.Reply;
import io.holdfast.node.exec.Batch;
import io.holdfast.node.exec.ExactlyOnce;
import io.holdfast.node.exec.Executor;
import io.holdfast.node.exec.Executor.Outcome;
import io.holdfast.node.exec.RelayedReceipt;
import io.holdfast.node.memory.Buffer;
import io.holdfast.node.memory.Mem;
import io.holdfast.node.server.ForwardedRequests;
import io.holdfast.node.server.Input;
import io.holdfast.node.server.Protocol;
import io.holdfast.node.server.Worker;
import io.holdfast.node.session.Entrance;
import io.holdfast.node.session.Push;
import io.holdfast.node.session.Session;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import org.jspecify.annotations.Nullable;

/** The far end of a {@link Pipe}: runs its commands, and frames their replies. */
final class OwnerProtocol implements Protocol {
  private final Routing routing;
  private final RelayedReceipt receipt = new RelayedReceipt();

  /** What is left to pass over of a command that there is no room for. */
  private long skipping;

  /** One command was not this node's. To run a later one would break its client's order. */
  private boolean bounced;

  OwnerProtocol(Routing routing) {
    this.routing = routing;
  }

  @Override
  public @Nullable ForwardedRequests open(Session session, Worker worker, Runnable resume) {
    session.entrance = Entrance.LINK;
    session.login.allowInternalCommands();
    session.info.name = "holdfast-forwarder";
    session.state(RelayedReceipt.class, () -> receipt);
    return null;
  }

  @Override
  public Push frame(Push message) {
    byte[] head =
        ByteBuffer.allocate(Frames.ANSWER_HEADER + message.head().length)
            .order(ByteOrder.LITTLE_ENDIAN)
            .putInt(Math.toIntExact(Frames.ANSWER_HEADER + message.length()))
            .put((byte) Frames.PUSH)
            .put(message.head())
            .array();
    return new Push(head, message.body(), message.offset());
  }

  @Override
  public Outcome serve(Session session, Input input, Executor executor) {
    if (bounced || skipping > 0) {
      long passed = Math.min(input.end() - input.start(), bounced ? Long.MAX_VALUE : skipping);
      skipping -= passed;
      input.consumeTo(input.start() + passed);
      return Outcome.DONE;
    }
    Batch batch = executor.batch();
    parse(input.start(), input.end(), batch, executor);
    if (batch.size() == 0) {
      // A memcached set that fails must remove the old value, so it runs even if there is no room.
      if (!fits(input, executor) && Frames.dialect(input.start()) != Frames.FOREIGN) {
        skip(session, input, executor.reply().buffer());
      }
      return Outcome.DONE;
    }
    input.arrived();
    batch.prefetch(executor.engine().store(), Frames.db(input.start()));
    for (int i = 0; i < batch.size() && executor.reply().mark() < ENOUGH_OUTPUT; i++) {
      Outcome outcome = run(input.start(), batch.command(i), batch.args(i), session, executor);
      if (outcome == Outcome.ELSEWHERE) {
        return bounce(session, input, executor);
      } else if (outcome != Outcome.DONE) {
        return outcome;
      }
      input.consumeTo(batch.end(i));
    }
    return Outcome.DONE;
  }

  private static boolean fits(Input input, Executor executor) {
    return input.end() - input.start() <= Input.FREE_BYTES
        || input.keepUnfinished(executor, Frames.length(input.start()), false)
            != Input.Admission.REFUSED;
  }

  private void parse(long start, long end, Batch batch, Executor executor) {
    batch.clear();
    for (long at = start; !batch.isFull() && Frames.isWhole(at, end); at += Frames.length(at)) {
      Args args = batch.begin();
      boolean wrapped = Frames.has(at, Frames.ONCE);
      if (wrapped) {
        ExactlyOnce.wrap(args, Frames.token(at), Frames.has(at, Frames.AGAIN));
      }
      Frames.readWords(at, args);
      batch.add(executor.engine().table().find(args), at + Frames.length(at), 0);
    }
  }

  private Outcome run(
      long frame, @Nullable Command command, Args args, Session session, Executor executor) {
    Reply reply = executor.reply();
    Buffer out = reply.buffer();
    session.db = Frames.db(frame);
    session.login.actAs(
        Frames.has(frame, Frames.AS_USER)
            ? executor.engine().users().named(Frames.user(frame))
            : null);
    session.options.noTouch = Frames.has(frame, Frames.NO_TOUCH);
    session.tracker =
        Frames.has(frame, Frames.TRACKED)
            ? RelayedTrackers.of(frame, session, executor.engine().tracking())
            : null;
    receipt.setPromised(Frames.has(frame, Frames.RECEIPT));
    if (Frames.has(frame, Frames.DELIVERED)) {
      receipt.confirm();
    }
    if (Frames.dialect(frame) == Frames.FOREIGN) {
      reply = routing.foreign().replyTo(args, out);
    } else {
      session.protocol = Frames.dialect(frame);
      reply.useProtocol(session.protocol);
    }
    long answer = out.size();
    long errors = executor.refusals().errors();
    boolean woken = session.current.isSleeping();
    out.extend(Frames.ANSWER_HEADER);
    Outcome outcome = executor.execute(session, command, args, reply);
    String pinned = session.current.pinnedWords();
    if (pinned != null && !woken) {
      out.append(pinned.getBytes(US_ASCII));
      Frames.endAnswer(out, answer, Frames.PINNED);
    } else if (outcome != Outcome.DONE || Frames.has(frame, Frames.QUIET)) {
      out.truncate(answer);
    } else {
      long body = answer + Frames.ANSWER_HEADER;
      boolean failed =
          executor.refusals().errors() != errors
              || (out.size() > body && Mem.getByte(out.address() + body) == '-');
      Frames.endAnswer(out, answer, failed ? Frames.ERROR : Frames.REPLY);
    }
    return outcome;
  }

  /** The sender closes the link: if this end did, it could lose the answers before this one. */
  private Outcome bounce(Session session, Input input, Executor executor) {
    bounced = true;
    input.consumeTo(input.end());
    answer(Frames.NOT_MINE, executor.reply().buffer());
    return executor.refusals().passOn(session);
  }

  private void skip(Session session, Input input, Buffer out) {
    input.repay();
    skipping = Frames.length(input.start()) - (input.end() - input.start());
    if (!Frames.has(input.start(), Frames.QUIET)) {
      answer(Frames.NO_ROOM, out);
    } else if (session.transaction != null) {
      session.transaction.fail();
    }
    input.consumeTo(input.end());
  }

  private static void answer(int kind, Buffer out) {
    long offset = out.size();
    out.extend(Frames.ANSWER_HEADER);
    Frames.endAnswer(out, offset, kind);
  }
}

package io.holdfast.node.memcached;

import static java.nio.charset.StandardCharsets.US_ASCII;

import io.holdfast.node.command.Reply;
import io.holdfast.node.exec.Batch;
import io.holdfast.node.exec.Executor;
import io.holdfast.node.exec.Executor.Outcome;
import io.holdfast.node.server.Input;
import io.holdfast.node.server.Protocol;
import io.holdfast.node.session.Session;
import org.jspecify.annotations.Nullable;

/** One memcached client's requests. Its first byte says whether it speaks text or binary. */
final class MemcachedProtocol implements Protocol {
  private final Operations operations;
  private final TextParser text = new TextParser();
  private @Nullable Parser parser;
  private @Nullable MemcachedReply reply;
  private boolean binary;

  /** How much of a refused value has yet to arrive. */
  private long discarding;

  MemcachedProtocol(Operations operations) {
    this.operations = operations;
  }

  @Override
  public Outcome serve(Session session, Input input, Executor executor) {
    if (discarding > 0) {
      consumeTo(input.start() + discarding, input);
      return Outcome.DONE;
    }
    if (parser == null) {
      session.login.allowInternalCommands();
      binary = Packet.isRequest(input.start());
    }
    Batch batch = executor.batch();
    if (parser == null || reply == null || !parser.batch.equals(batch)) {
      parser = new Parser(operations, executor); // A worker has a second executor for its breaths.
      reply = new MemcachedReply(executor.reply().buffer());
    }
    parse(parser, session, input, false);
    if (batch.size() == 0) {
      Input.Admission admission = input.keepUnfinished(executor, 0, true);
      if (admission == Input.Admission.WAITING) {
        return Outcome.DEFERRED;
      } else if (admission == Input.Admission.REFUSED) {
        parse(parser, session, input, true);
      }
    }
    if (batch.size() == 0) {
      return Outcome.DONE;
    }
    input.repay();
    return run(parser, reply, session, input, executor);
  }

  @Override
  public void writeLastError(String why, Reply out) {
    if (!binary) {
      out.buffer().append(("SERVER_ERROR " + why + "\r\n").getBytes(US_ASCII));
    }
  }

  private void parse(Parser parser, Session session, Input input, boolean starved) {
    parser.reset(session, input.end(), starved);
    if (binary) {
      BinaryParser.parse(parser, input.start());
    } else {
      text.parse(parser, input.start());
    }
  }

  private Outcome run(
      Parser parser, MemcachedReply reply, Session session, Input input, Executor executor) {
    Batch batch = parser.batch;
    batch.prefetch(parser.store, 0);
    reply.answer(batch.args(0));
    Outcome outcome = Outcome.DONE;
    int done = 0;
    // A reply and the closing that follows it are two requests with one end: never part them.
    while (done < batch.size()
        && !session.quitting
        && (done == 0 || reply.mark() < ENOUGH_OUTPUT || batch.end(done) == batch.end(done - 1))) {
      outcome = executor.execute(session, batch.command(done), batch.args(done), reply);
      if (outcome != Outcome.DONE) {
        break;
      }
      done++;
      session.quitting |= reply.isOutOfStep();
    }
    if (done > 0) {
      text.consumed(batch.end(done - 1) - input.start(), parser.request.at(batch.args(done - 1)));
      consumeTo(batch.end(done - 1), input);
    }
    return outcome;
  }

  private void consumeTo(long address, Input input) {
    discarding = Math.max(0, address - input.end());
    input.consumeTo(address - discarding);
  }
}

package io.holdfast.node.memcached;

import io.holdfast.node.command.Args;
import io.holdfast.node.command.Reply;
import io.holdfast.node.exec.Executor;
import io.holdfast.node.exec.ReplyConditions;
import io.holdfast.node.fuzz.Subject;
import io.holdfast.node.memory.GuardedBytes;
import io.holdfast.node.server.Input;
import io.holdfast.node.server.Protocol;
import io.holdfast.node.session.Session;
import io.holdfast.node.snapshot.Replayer;
import io.holdfast.protocol.Credentials;
import io.netty.buffer.Unpooled;
import java.io.IOException;
import java.util.Map;

/**
 * The text, meta and binary protocols. An input is parsed against a guard page, and then served in
 * pieces, as a connection's bytes are.
 */
public final class MemcachedTarget {
  private static final GuardedBytes INPUT = new GuardedBytes();
  private static Subject subject;
  private static Operations operations;

  private MemcachedTarget() {}

  /** Starting the node is slow under instrumentation, and must not count as an input's time. */
  public static void fuzzerInitialize() throws IOException {
    Subject.get();
  }

  public static void fuzzerTestOneInput(byte[] data) throws IOException {
    if (!Subject.get().equals(subject)) {
      subject = Subject.get();
      operations = new Operations(new Statistics(subject.engine(), 1, Map.of()), Credentials.NONE);
    }
    if (data.length == 0) {
      return;
    }
    Session session = new Session(0, Session.Link.NOBODY, 0);
    session.login.reset(data.length % 7 != 0);
    parse(data, session);
    subject.holdingAllLocks(Replayer::wipe);
    serve(data, session, subject.executor());
    subject.check();
  }

  private static void parse(byte[] data, Session session) {
    Parser parser = new Parser(operations, subject.executor());
    long at = INPUT.place(data, 0, data.length);
    boolean binary = Packet.isRequest(at);
    TextParser text = new TextParser();
    while (at < INPUT.end()) {
      parser.reset(session, INPUT.end(), data.length % 11 == 0);
      if (binary) {
        BinaryParser.parse(parser, at);
      } else {
        text.parse(parser, at);
      }
      int last = parser.batch.size() - 1;
      if (last < 0) {
        return;
      }
      for (int i = 0; i <= last; i++) {
        readEveryByte(parser.batch.args(i));
      }
      long end = parser.batch.end(last);
      if (end <= at) {
        throw new AssertionError("a batch consumed nothing");
      }
      text.consumed(end - at, parser.request.at(parser.batch.args(last)));
      at = end;
    }
  }

  private static void readEveryByte(Args words) {
    for (int i = 0; i < words.count(); i++) {
      words.hash(i);
    }
  }

  private static void serve(byte[] data, Session session, Executor executor) {
    Protocol protocol = new MemcachedProtocol(operations);
    Input input = new Input(subject.workers().all().getFirst());
    int step = 1 + data.length % 97;
    for (int at = 0; at < data.length && !session.quitting; at += step) {
      input.receive(Unpooled.wrappedBuffer(data, at, Math.min(step, data.length - at)));
      input.beginUse();
      executor.beginTurn(new ReplyConditions(), null, Reply.LONGEST);
      long before = 0;
      while (input.start() != before && input.start() != input.end() && !session.quitting) {
        before = input.start();
        protocol.serve(session, input, executor);
        executor.reply().buffer().reset();
        if (input.start() > input.end()) {
          throw new AssertionError("more was consumed than has arrived");
        }
      }
      input.endUse();
    }
    input.close();
  }
}

package io.holdfast.node.rdb;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.holdfast.node.command.Reply;
import io.holdfast.node.exec.Batch;
import io.holdfast.node.exec.Executor;
import io.holdfast.node.exec.ReplyConditions;
import io.holdfast.node.fuzz.Subject;
import io.holdfast.node.memory.Buffer;
import io.holdfast.node.resp.RequestParser;
import io.holdfast.node.session.Session;
import io.holdfast.node.text.RespWriter;
import java.io.IOException;
import java.io.UncheckedIOException;
import org.jspecify.annotations.Nullable;

/** RESTORE over a key must either fail and leave the key alone, or store what the payload holds. */
final class RestoreCheck {
  private final Subject subject;
  private final Session session = new Session(0, Session.Link.NOBODY, 0);

  RestoreCheck() {
    try {
      subject = Subject.get();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    session.login.reset(true);
  }

  /** {@code transcript} is null for a payload that the reader refuses. */
  void run(byte[] payload, @Nullable String transcript) {
    call("SET", "k", "old");
    String reply = call("RESTORE", "k", "0", new String(payload, ISO_8859_1), "REPLACE");
    subject.check();
    if (!reply.equals("+OK\r\n")) {
      if (!reply.startsWith("-") || !call("GET", "k").equals("$3\r\nold\r\n")) {
        throw new AssertionError("the key changed, though RESTORE answered " + reply);
      }
      return;
    }
    if (transcript == null && !isOnlyTooLarge(payload)) {
      throw new AssertionError("RESTORE took a payload that the reader refuses");
    }
    // A mutant's fields may have expired, and a sorted set keeps -0 as 0.
    if (transcript != null && !transcript.startsWith(RdbType.HASH_WITH_TTLS.name())) {
      String bulk = call("DUMP", "k");
      String dump = bulk.substring(bulk.indexOf('\n') + 1, bulk.length() - 2);
      String stored = Transcript.canonical(dump.getBytes(ISO_8859_1));
      String given = Transcript.canonical(payload);
      if (!stored.replace("=-0.0", "=0.0").equals(given.replace("=-0.0", "=0.0"))) {
        throw new AssertionError(given + " was restored as " + stored);
      }
    }
  }

  /** The node's limit is higher than the target's. */
  private static boolean isOnlyTooLarge(byte[] payload) {
    try {
      return DumpPayload.open(Slice.of(payload), 1 << 26).validate().bytes() > 0;
    } catch (RdbException e) {
      return false;
    }
  }

  private String call(String... words) {
    Executor executor = subject.executor();
    try (Buffer request = new Buffer()) {
      RespWriter out = new RespWriter(request);
      out.array(words.length);
      for (String word : words) {
        out.bulk(word);
      }
      Batch batch = executor.batch();
      new RequestParser(subject.engine().table())
          .parse(request.address(), request.end(), true, batch);
      Reply reply = executor.reply();
      do {
        executor.beginTurn(new ReplyConditions(), null, Reply.LONGEST);
      } while (executor.execute(session, batch.command(0), batch.args(0), reply)
          != Executor.Outcome.DONE);
      String answer = new String(reply.buffer().toBytes(), ISO_8859_1);
      reply.buffer().reset();
      return answer;
    }
  }
}

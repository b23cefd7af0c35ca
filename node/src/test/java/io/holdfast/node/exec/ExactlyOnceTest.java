package io.holdfast.node.exec;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.holdfast.client.ServerConnection;
import io.holdfast.node.Node;
import io.holdfast.node.TestNode;
import io.holdfast.node.TestShard;
import io.holdfast.node.cluster.ServingState;
import io.holdfast.node.command.Reply;
import io.holdfast.node.memory.Buffer;
import io.holdfast.node.state.ReplyRecords;
import io.holdfast.node.state.ReplyRecords.Verdict;
import io.holdfast.protocol.resp.Resp;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

class ExactlyOnceTest {
  @RegisterExtension final TestNode node = new TestNode();

  @Test
  void aRepeatGetsTheFirstReplyAndChangesNothing() {
    ServerConnection client = node.connect();
    assertThat(client.call("HF.ONCE", token(1, 5), "INCR", "n").asLong()).isEqualTo(1);
    assertThat(client.call("HF.ONCE", token(2, 5), "INCR", "n").asLong()).isEqualTo(2);
    assertThat(node.connect().call("HF.AGAIN", token(1, 5), "INCR", "n").asLong()).isEqualTo(1);
    assertThat(client.call("HF.AGAIN", token(1, 6), "INCR", "n").asLong()).isEqualTo(3);
    assertThatThrownBy(() -> client.call("HF.ONCE", token(1, 5), "INCR", "n"))
        .hasMessageStartingWith("UNKNOWN a later write");
    assertThat(client.call("GET", "n").asText()).isEqualTo("3");
  }

  @Test
  void aFailureStandsButAMissingScriptDoesNot() {
    ServerConnection client = node.connect();
    client.call("SET", "n", "x");
    Resp failure = client.tryCall("HF.AGAIN", token(1, 1), "INCR", "n");
    client.call("DEL", "n");
    assertThat(client.tryCall("HF.ONCE", token(1, 1), "INCR", "n"))
        .isInstanceOf(Resp.Err.class)
        .isEqualTo(failure);

    assertThatThrownBy(() -> client.call("HF.ONCE", token(1, 2), "EVALSHA", "0".repeat(40), 0))
        .hasMessageStartingWith("NOSCRIPT");
    assertThat(client.call("HF.ONCE", token(1, 2), "EVAL", "return 7", 0).asLong()).isEqualTo(7);
  }

  @Test
  void aRepeatedTransactionIsDiscarded() {
    ServerConnection client = node.connect();
    for (String verb : new String[] {"HF.ONCE", "HF.AGAIN"}) {
      client.call("MULTI");
      client.call("INCR", "n");
      assertThat(client.call(verb, token(1, 1), "EXEC").asList().getFirst().asLong()).isEqualTo(1);
    }
    assertThat(client.call("GET", "n").asText()).isEqualTo("1");
  }

  @Test
  void aReplyTooLargeToKeepIsReportedAsUnknown() {
    ServerConnection client = node.connect();
    client.call("SET", "k", "v".repeat(100_000));
    assertThat(client.call("HF.ONCE", token(1, 1), "GETDEL", "k").asText()).hasSize(100_000);
    assertThatThrownBy(() -> client.call("HF.AGAIN", token(1, 1), "GETDEL", "k"))
        .hasMessageStartingWith("UNKNOWN the write was applied");
  }

  @Test
  void aResendThatIsTurnedAwayBeforeItsRecordIsNotToldThatItDidNotRun() {
    ServerConnection admin = node.connect();
    admin.call("ACL", "SETUSER", "app", "on", "nopass", "~*", "+@all");
    ServerConnection client = node.connect();
    client.call("AUTH", "app", "any");
    client.call("HF.ONCE", token(1, 1), "INCR", "n");
    client.call("MULTI");
    client.call("INCR", "n");
    Resp result = client.call("HF.ONCE", token(2, 1), "EXEC");

    admin.call("ACL", "SETUSER", "app", "-incr");
    assertThatThrownBy(() -> client.call("HF.AGAIN", token(1, 1), "INCR", "n"))
        .hasMessageMatching("UNKNOWN .*NOPERM .*");
    assertThatThrownBy(() -> client.call("HF.ONCE", token(1, 2), "INCR", "n"))
        .hasMessageStartingWith("NOPERM");
    client.call("MULTI");
    assertThat(client.tryCall("INCR", "n")).isInstanceOf(Resp.Err.class);
    assertThat(client.call("HF.AGAIN", token(2, 1), "EXEC")).isEqualTo(result);

    admin.call("ACL", "SETUSER", "app", "-exec");
    client.call("MULTI");
    assertThatThrownBy(() -> client.call("HF.AGAIN", token(2, 1), "EXEC"))
        .hasMessageMatching("UNKNOWN .*NOPERM .*");
  }

  @Test
  void aResendThatThereIsNoRoomToReceiveIsAnsweredFromItsToken() {
    ServerConnection client = node.connect();
    byte[] value = new byte[40 << 20];
    node.node().engine().store().pool().setLimit(256 << 20);
    assertThat(client.call("HF.ONCE", token(1, 1), "APPEND", "k", value).asLong())
        .isEqualTo(value.length);
    client.call("DEL", "k");
    node.node().engine().store().pool().setLimit(16 << 20);

    assertThat(client.call("HF.AGAIN", token(1, 1), "APPEND", "k", value).asLong())
        .isEqualTo(value.length);
    assertThatThrownBy(() -> client.call("HF.AGAIN", token(1, 2), "APPEND", "k", value))
        .hasMessageMatching("UNKNOWN .*OOM .*");
    assertThatThrownBy(() -> client.call("HF.ONCE", token(1, 3), "APPEND", "k", value))
        .hasMessageStartingWith("OOM");
    assertThat(client.call("EXISTS", "k").asLong()).isZero();
  }

  @Test
  void aMalformedWrapperRunsNothing() {
    ServerConnection client = node.connect();
    assertThatThrownBy(() -> client.call("HF.ONCE", "short", "INCR", "n"))
        .hasMessageContaining("24");
    assertThatThrownBy(
            () -> client.call("HF.ONCE", token(1, 1), "HF.ONCE", token(1, 2), "INCR", "n"))
        .hasMessageStartingWith("ERR");
    assertThatThrownBy(() -> client.call("HF.DONE", token(1, 1), "+OK\r\n"))
        .hasMessageContaining("unknown command");
    assertThat(client.call("DBSIZE").asLong()).isZero();
  }

  @Test
  void recordsReachANewMasterThroughTheSnapshotAndTheLog(@TempDir Path dir) throws IOException {
    try (TestShard shard = new TestShard(dir)) {
      Node first = shard.add("a");
      shard.connect(first).call("HF.ONCE", token(1, 1), "INCR", "n");
      Node second = shard.add("b");
      shard.connect(first).call("HF.ONCE", token(2, 1), "INCR", "n");
      ServerConnection reader = shard.connect(second);
      assertThatThrownBy(() -> reader.call("HF.AGAIN", token(3, 1), "EVAL", "return 0", 0))
          .hasMessageStartingWith("READONLY");
      reader.call("MULTI");
      assertThatThrownBy(() -> reader.call("HF.AGAIN", token(3, 1), "EXEC"))
          .hasMessageStartingWith("READONLY");
      first.close();
      TestShard.until(
          () -> second.engine().admission().servingState().mode() == ServingState.Mode.MASTER);

      ServerConnection client = shard.connect(second);
      assertThat(client.call("HF.AGAIN", token(1, 1), "INCR", "n").asLong()).isEqualTo(1);
      assertThat(client.call("HF.AGAIN", token(2, 1), "INCR", "n").asLong()).isEqualTo(2);
      assertThat(client.call("GET", "n").asText()).isEqualTo("2");
    }
  }

  /** Writes with no key take different locks on different threads, so a repeat can come now. */
  @Test
  void aRepeatIsNotAnsweredWhileTheFirstIsBeingLogged(@TempDir Path dir) throws IOException {
    try (TestShard shard = new TestShard(dir);
        Buffer token = new Buffer();
        Buffer reply = new Buffer()) {
      token.append(token(1, 1));
      Node master = shard.add("a");
      ReplyRecords records = master.engine().shardState().replyRecords();
      List<Verdict> verdicts = new CopyOnWriteArrayList<>();
      LogTap tap =
          (_, _, _, _) -> verdicts.add(records.claim(token.address(), true, new Reply(reply)));
      master.engine().taps().add(tap);

      shard.connect(master).call("HF.ONCE", token(1, 1), "PUBLISH", "news", "once");
      master.engine().taps().remove(tap);
      assertThat(verdicts).containsOnly(Verdict.WAIT);
      assertThat(records.claim(token.address(), true, new Reply(reply)))
          .isEqualTo(Verdict.REPEATED);
    }
  }

  @Test
  void aTableThatOverflowsAdmitsItMayHaveForgottenUntilTwoMinutesPass() {
    AtomicLong now = new AtomicLong();
    ReplyRecords records = new ReplyRecords(now::get);
    try (Buffer token = new Buffer();
        Buffer reply = new Buffer()) {
      reply.extend(60_000);
      for (int writer = 0; writer < 2000; writer++) {
        token.reset();
        token.append(token(writer, 1));
        records.record(token.address(), reply.address(), (int) reply.size());
      }
      token.reset();
      token.append(token(0, 1));
      for (int minute = 0; minute < 2; minute++) {
        assertThat(records.claim(token.address(), true, new Reply(reply)))
            .isEqualTo(Verdict.MAYBE_FORGOTTEN);
        now.addAndGet(Duration.ofMinutes(1).toNanos());
      }
      token.reset();
      token.append(token(0, 2));
      records.release(token.address());
      now.addAndGet(Duration.ofMinutes(1).toNanos());
      assertThat(records.claim(token.address(), true, new Reply(reply))).isEqualTo(Verdict.RUN);
      assertThat(records.claim(token.address(), true, new Reply(reply))).isEqualTo(Verdict.WAIT);
    }
  }

  private static byte[] token(long writer, long sequence) {
    return ByteBuffer.allocate(24).putLong(7).putLong(writer).putLong(sequence).array();
  }
}

package io.holdfast.node.server;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.holdfast.client.ServerConnection;
import io.holdfast.node.Node;
import io.holdfast.node.TestShard;
import io.holdfast.node.command.Family;
import io.holdfast.node.command.Keys;
import io.holdfast.node.exec.Row;
import io.holdfast.protocol.resp.Resp;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** An Error on a request's way to its handler costs its client the connection, and no more. */
class FailingRequestTest {
  @Test
  void theClientGetsItsEarlierRepliesAndTheNodeGoesOn(@TempDir Path dir) throws Exception {
    try (TestShard shard = new TestShard(dir)) {
      Node master = shard.add("master");
      Node replica = shard.add("replica");
      Keys failsOnceThereIsAKey =
          Keys.NONE.and(
              (_, _) -> {
                if (master.engine().store().size() > 0) {
                  throw new StackOverflowError("expected by the test");
                }
                return 0;
              });
      master
          .engine()
          .table()
          .add(
              new Family(
                  "test", new Row("doomed", 1, failsOnceThereIsAKey, call -> call.reply().ok())));
      ServerConnection client = shard.connect(master);

      List<Resp> replies = client.pipeline(List.of(List.of("INCR", "n"), List.of("DOOMED")));

      assertThat(replies)
          .containsExactly(
              new Resp.Int(1),
              new Resp.Err("ERR the request failed with StackOverflowError: see the log"));
      assertThatThrownBy(() -> client.call("INCR", "n")).isInstanceOf(UncheckedIOException.class);
      assertThat(shard.connect(master).call("INCR", "n").asLong()).isEqualTo(2);
      assertThat(shard.connect(replica).call("GET", "n").asText()).isEqualTo("2");
      assertThat(master.stopped()).isNotDone();
    }
  }
}

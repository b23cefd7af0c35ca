package io.holdfast.node.scripting;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.holdfast.client.ServerConnection;
import io.holdfast.node.Node;
import io.holdfast.node.TestShard;
import io.holdfast.node.cluster.ServingState;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ReplicatedScriptsTest {
  private static final String RANDOM_WRITES =
      """
      for i = 1, 5000 do
        redis.call('select', i % 3)
        redis.call('set', 'k' .. i, math.random(), 'ex', 1000)
        redis.call('sadd', 'set', i, -i)
        redis.call('spop', 'set')
      end
      error('the writes stand')
      """;

  @Test
  void effectsAndLoadedScriptsReachAReplicaAndOutliveTheMaster(@TempDir Path dir)
      throws IOException {
    try (TestShard shard = new TestShard(dir)) {
      Node first = shard.add("a");
      ServerConnection master = shard.connect(first);
      String synced = master.call("SCRIPT", "LOAD", "return redis.call('get', 'n')").asText();
      Node second = shard.add("b");
      ServerConnection replica = shard.connect(second);
      String streamed = master.call("SCRIPT", "LOAD", "return redis.call('incr', 'n')").asText();

      assertThatThrownBy(() -> master.call("EVAL", RANDOM_WRITES, 0)).hasMessageContaining("stand");
      replica.call("WATCH", "n");
      master.pipeline(
          List.of(
              List.of("MULTI"),
              List.of("INCR", "n"),
              List.of("EVALSHA", streamed, 0),
              List.of("EXEC")));
      assertThat(shard.assertSameData(first, second)).isEqualTo(5004);
      assertThat(replica.pipeline(List.of(List.of("MULTI"), List.of("EXEC"))).getLast().isNil())
          .isTrue();

      replica.call("SCRIPT", "FLUSH");
      assertThat(replica.call("EVALSHA", synced, 0).asText()).isEqualTo("2");
      assertThatThrownBy(() -> replica.call("EVALSHA", streamed, 0))
          .hasMessageStartingWith("READONLY");

      first.close();
      TestShard.until(
          () -> second.engine().admission().servingState().mode() == ServingState.Mode.MASTER);
      assertThat(shard.connect(second).call("EVALSHA", streamed, 0).asLong()).isEqualTo(3);
    }
  }

  @Test
  void anEndlessScriptOnAReplicaDoesNotStopTheMastersWritesForGood(@TempDir Path dir)
      throws IOException {
    try (TestShard shard = new TestShard(dir)) {
      ServerConnection master = shard.connect(shard.add("a"));
      Node second = shard.add("b");
      master.call("CONFIG", "SET", "busy-reply-threshold", 200);
      ServerConnection replica = shard.connect(second);
      TestShard.until(
          () ->
              replica
                  .call("CONFIG", "GET", "lua-time-limit")
                  .asList()
                  .get(1)
                  .asText()
                  .equals("200"));

      replica.send("EVAL", "while true do pcall(function() while true do end end) end", 0);
      assertThat(master.call("INCR", "n").asLong()).isEqualTo(1);
      assertThat(replica.read().toString()).contains("at most 200 ms");
    }
  }
}

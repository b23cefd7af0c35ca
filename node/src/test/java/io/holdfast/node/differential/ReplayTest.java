package io.holdfast.node.differential;

import static org.assertj.core.api.Assertions.assertThat;

import io.holdfast.client.ServerConnection;
import io.holdfast.node.Node;
import io.holdfast.node.TestShard;
import io.holdfast.protocol.resp.Resp;
import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The differential test's random commands must leave a replica with exactly its master's data. */
class ReplayTest {
  private static final int ROUNDS_PER_FAMILY = Math.max(1, Rounds.COUNT / 10);

  @Test
  void aReplicaEndsEveryRoundWithItsMastersDigest(@TempDir Path dir) throws IOException {
    try (TestShard shard = new TestShard(dir)) {
      Node master = shard.add("master");
      Node replica = shard.add("replica", config -> config.threads(1));
      ServerConnection client = shard.connect(master);
      long keys = 0;
      for (String family : Rounds.families()) {
        Rounds rounds = new Rounds(family);
        for (int i = 0; i < ROUNDS_PER_FAMILY; i++) {
          long seed = Rounds.FIRST_SEED + i;
          assertThat(Step.run(rounds.round(seed), client))
              .noneMatch(reply -> reply instanceof Resp.Err e && e.message().contains("internal"));
          try {
            keys += shard.assertSameData(master, replica);
          } catch (AssertionError e) {
            throw new AssertionError("family " + family + ", seed " + seed, e);
          }
        }
      }
      assertThat(keys).isPositive();
      // A second full sync would hide a record that did not replay.
      assertThat(client.call("INFO").asText()).contains("sync_full:1\r\n");
    }
  }
}

package io.holdfast.node.replication;

import static org.assertj.core.api.Assertions.assertThat;

import io.holdfast.client.ServerConnection;
import io.holdfast.node.Node;
import io.holdfast.node.TestShard;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class StandbyTest {
  @Test
  void aMasterOffersItsReplicaForReadsButNotItsStandby(@TempDir Path dir) throws IOException {
    try (TestShard shard = new TestShard(dir)) {
      ServerConnection master = shard.connect(shard.add("master"));
      Node standby =
          shard.start(
              "standby", config -> config.join(List.of(shard.sentinelAddress()), "main", true));
      Node replica = shard.add("replica");
      String listed = "standby0:ip=127.0.0.1,port=" + standby.port() + ",state=online";
      TestShard.until(() -> master.call("INFO", "replication").asText().contains(listed));

      assertThat(master.call("INFO", "replication").asText())
          .contains(
              "connected_slaves:1",
              "connected_standbys:1",
              "slave0:ip=127.0.0.1,port=" + replica.port())
          .doesNotContain("slave1:");
      assertThat(master.call("ROLE").asList().getLast().asList())
          .map(entry -> entry.asList().get(1).asText())
          .containsExactly(Integer.toString(replica.port()));
    }
  }
}

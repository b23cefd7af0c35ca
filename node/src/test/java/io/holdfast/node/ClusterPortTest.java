package io.holdfast.node;

import static io.holdfast.node.TestShard.until;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;

import io.holdfast.client.ServerConnection;
import io.holdfast.protocol.Ports;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Path;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Where a node listens for Redis Cluster clients. */
class ClusterPortTest {
  private final int port = Ports.free();
  private TestShard shard;

  @BeforeEach
  void start(@TempDir Path dir) throws IOException {
    shard = new TestShard(dir);
  }

  @AfterEach
  void stop() throws IOException {
    shard.close();
  }

  @Test
  void itIsAThousandAboveThePort() throws IOException {
    shard.add("master", config -> config.port(port));

    assertThat(shard.connect(port + 1000).call("CLUSTER", "NODES").asText())
        .contains("127.0.0.1:" + (port + 1000) + "@");
  }

  @Test
  void aNodeServesWithoutItIfItIsTakenAndNobodyIsSentThere() throws IOException {
    try (var _ = occupy(port + 1000)) {
      Node master = shard.add("master", config -> config.port(port));
      ServerConnection clusterClient = shard.connect(shard.add("replica").clusterPort());

      assertThat(master.clusterPort()).isZero();
      assertThat(shard.connect(port).call("INCR", "k").asLong()).isEqualTo(1);
      until(() -> clusterClient.tryCall("INCR", "k").toString().contains("has no cluster port"));
    }
  }

  @Test
  void aNodeDoesNotStartWithoutOneThatWasAskedFor() throws IOException {
    try (var _ = occupy(port)) {
      assertThatIOException()
          .isThrownBy(() -> shard.start("master", config -> config.clusterPort(port)))
          .withMessageContaining(Integer.toString(port));
    }
  }

  private static ServerSocket occupy(int port) throws IOException {
    return new ServerSocket(port, 1, InetAddress.getLoopbackAddress());
  }
}

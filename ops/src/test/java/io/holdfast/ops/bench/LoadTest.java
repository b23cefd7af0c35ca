package io.holdfast.ops.bench;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.holdfast.client.ServerConnection;
import io.holdfast.node.Node;
import io.holdfast.node.NodeConfig;
import io.holdfast.protocol.Address;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class LoadTest {
  @Test
  void countsRepliesHoweverTheyAreCut() {
    byte[] replies =
        "+OK\r\n$4\r\n-\r\n*\r\n$-1\r\n*-1\r\n*0\r\n*2\r\n:-5\r\n*1\r\n$0\r\n\r\n"
            .getBytes(US_ASCII);
    for (int cut = 0; cut <= replies.length; cut++) {
      ReplyCounter counter = new ReplyCounter();
      byte[] rest = Arrays.copyOfRange(replies, cut, replies.length);
      assertThat(counter.count(replies, cut) + counter.count(rest, rest.length)).isEqualTo(6);
    }
  }

  @Test
  void reportsExactlyWhatTheServerRan(@TempDir Path dir) throws IOException {
    try (Node node = Node.start(NodeConfig.in(dir).build());
        ServerConnection client = ServerConnection.open("127.0.0.1", node.port());
        Load load = new Load(new Address("127.0.0.1", node.port()), "", 4)) {
      load.sendAll(Requests.counting("SET k:{n} {value}", 100_000, 5, 105), 7);
      assertThat(client.call("DBSIZE").asLong()).isEqualTo(100);
      assertThat(client.call("STRLEN", "k:000000000104").asLong()).isEqualTo(100_000);

      Requests increments = Requests.random("INCR n", 0, 1);
      long flatOut = load.run(increments, 16, Duration.ofMillis(200), 0).requests();
      long scheduled = load.run(increments, 1, Duration.ofMillis(200), 1000).requests();
      assertThat(scheduled).isEqualTo(200);
      assertThat(client.call("INCRBY", "n", 0).asLong()).isEqualTo(flatOut + scheduled);

      assertThatThrownBy(() -> load.sendAll(Requests.random("LPOP n", 0, 1), 1))
          .hasMessageContaining("WRONGTYPE");
    }
  }
}

package io.holdfast.node.server;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;

import io.holdfast.client.ServerConnection;
import io.holdfast.node.Node;
import io.holdfast.node.NodeConfig;
import io.holdfast.node.TestShard;
import io.holdfast.protocol.Credentials;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class AdmissionTest {
  private static final String HOST = "127.0.0.1";
  private static final int WAVE = 200;
  private static final int MOST_WAVES = 40;

  @TempDir Path dir;

  @Test
  void aStormPastMaxclientsHarmsNeitherClientsNorLinks() throws Exception {
    try (TestShard shard = new TestShard(dir)) {
      Node master = shard.add("master");
      ServerConnection client = shard.connect(master);
      client.call("CONFIG", "SET", "maxclients", "1");

      AtomicBoolean over = new AtomicBoolean();
      var storm = CompletableFuture.supplyAsync(() -> storm(master.port(), over));
      Node replica = shard.add("replica");
      for (int i = 1; i <= 200; i++) {
        assertThat(client.call("INCR", "n").asLong()).isEqualTo(i);
      }
      over.set(true);

      assertThat(storm.join()).containsOnly("-ERR max number of clients reached\r\n");
      assertThat(client.call("INFO", "stats").asText()).doesNotContain("rejected_connections:0");
      assertThat(shard.connect(replica).call("GET", "n").asText()).isEqualTo("200");
      assertThat(shard.connectToSentinel().call("HOLDFAST", "EVENTS", 0).asList())
          .noneMatch(event -> event.asText().matches(".*(\\+sdown|-in-sync|switch-master).*"));
    }
  }

  @Test
  @Tag("slow")
  void aConnectionThatDoesNotLogInIsClosed() throws Exception {
    NodeConfig config = NodeConfig.in(dir).credentials(new Credentials("password", "")).build();
    try (Node node = Node.start(config);
        var known = ServerConnection.open(HOST, node.port(), Duration.ofSeconds(30), "password");
        Socket silent = new Socket(InetAddress.getLoopbackAddress(), node.port());
        Socket guessing = new Socket(InetAddress.getLoopbackAddress(), node.port())) {
      guessing.getOutputStream().write("AUTH wrong\r\n*2\r\n$4\r\nAUTH".getBytes(US_ASCII));

      assertThat(readToEnd(guessing)).startsWith("-WRONGPASS");
      assertThat(readToEnd(silent)).isEmpty();
      assertThat(known.call("PING").asText()).isEqualTo("PONG");
    }
  }

  /** Returns what each connection was told. Every other one stays silent. */
  private static List<String> storm(int port, AtomicBoolean over) {
    List<String> answers = new ArrayList<>();
    try {
      do {
        List<Socket> wave = new ArrayList<>();
        for (int i = 0; i < WAVE; i++) {
          wave.add(new Socket(InetAddress.getLoopbackAddress(), port));
          if (i % 2 == 0) {
            wave.getLast().getOutputStream().write("PING\r\n".getBytes(US_ASCII));
          }
        }
        for (Socket socket : wave) {
          answers.add(readToEnd(socket));
        }
      } while (!over.get() && answers.size() < WAVE * MOST_WAVES);
    } catch (IOException e) {
      answers.add(e.toString());
    }
    return answers;
  }

  private static String readToEnd(Socket socket) throws IOException {
    try (socket) {
      socket.setSoTimeout(60_000);
      return new String(socket.getInputStream().readAllBytes(), US_ASCII);
    }
  }
}

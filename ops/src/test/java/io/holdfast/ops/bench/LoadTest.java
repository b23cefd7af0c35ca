package io.holdfast.ops.bench;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.holdfast.client.ServerConnection;
import io.holdfast.node.Node;
import io.holdfast.node.NodeConfig;
import io.holdfast.protocol.Address;
import io.holdfast.protocol.Credentials;
import io.holdfast.protocol.Tls;
import io.netty.pkitesting.CertificateBuilder;
import io.netty.pkitesting.X509Bundle;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.FutureTask;
import java.util.function.Supplier;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class LoadTest {
  private static final String HOST = "127.0.0.1";

  @TempDir Path dir;

  @Test
  void countsRepliesHoweverTheyAreCut() {
    String replies = "+OK\r\n$4\r\n-\r\n*\r\n$-1\r\n*-1\r\n*0\r\n*2\r\n:-5\r\n*1\r\n$0\r\n\r\n";
    assertCounts(RespReplies::new, replies, 6, 3);
    assertCounts(() -> new UniformReplies("STORED\r\n"), "STORED\r\n".repeat(3), 3, 0);
  }

  @Test
  void refusesErrorsWhereverTheyAre() {
    assertThatThrownBy(() -> count(new RespReplies(), "*2\r\n+OK\r\n-OOM full\r\n"))
        .hasMessage("the server answered OOM full");
    assertThatThrownBy(() -> count(new UniformReplies("STORED\r\n"), "STORED\r\nSERVER_ERROR\r\n"))
        .hasMessage("the server answered SERVER_ERROR");
  }

  @Test
  void reportsExactlyWhatTheServerRan() throws IOException {
    try (Node node = Node.start(NodeConfig.in(dir).build());
        ServerConnection client = ServerConnection.open(HOST, node.port());
        Load load = new Load(new Address(HOST, node.port()), Credentials.NONE, 4)) {
      load.send(Requests.of(Requests.from(1_999_999_950), 100_000, "SET k:{n} {value}"), 7, 100);
      assertThat(client.call("DBSIZE").asLong()).isEqualTo(100);
      assertThat(client.call("STRLEN", "k:002000000049").asLong()).isEqualTo(100_000);

      Requests pairs = Requests.of(Requests.from(0), 0, "SET a:{n} x", "GET a:{same}", "GET none");
      assertThat(load.send(pairs, 3, 10).misses()).isEqualTo(10);

      Requests increments = Requests.of(Requests.below(1), 0, "INCR n");
      long flatOut = load.run(increments, 16, Duration.ofMillis(200), 0).requests();
      long scheduled = load.run(increments, 1, Duration.ofMillis(200), 1000).requests();
      long beside =
          load.runBeside(CompletableFuture.completedFuture(0), increments, 1, 1000).requests();
      assertThat(scheduled).isEqualTo(200);
      assertThat(client.call("INCRBY", "n", 0).asLong()).isEqualTo(flatOut + scheduled + beside);

      assertThatThrownBy(() -> load.send(increments, 100_000_000, 1))
          .hasMessageContaining("512 MB");
      assertThatThrownBy(() -> load.send(Requests.of(Requests.below(1), 0, "LPOP n"), 1, 1))
          .hasMessageContaining("WRONGTYPE");
    }
  }

  @Test
  void logsInAndPublishesThroughTls() throws Exception {
    X509Bundle own =
        new CertificateBuilder()
            .subject("CN=node")
            .addSanIpAddress(HOST)
            .setIsCertificateAuthority(true)
            .buildSelfSigned();
    Path certificate = Files.writeString(dir.resolve("cert.pem"), own.getCertificatePEM());
    Path key = Files.writeString(dir.resolve("key.pem"), own.getPrivateKeyPEM());
    Credentials secured =
        new Credentials("pass {n}", "").with(Tls.forServer(certificate, certificate, key));
    try (Node node = Node.start(NodeConfig.in(dir.resolve("node")).credentials(secured).build());
        Load load = new Load(new Address(HOST, node.port()), secured, 2)) {
      Requests large = Requests.of(Requests.from(0), 300_000, "SET k:{n} {value}", "GET k:{same}");
      assertThat(load.send(large, 2, 6).misses()).isZero();

      load.subscribe(3, "news", 10);
      Requests publish = Requests.of(Requests.below(1), 10, "PUBLISH news {value}");
      assertThat(load.send(publish, 4, 100).requests()).isEqualTo(100);
    }
  }

  /** A generator that omitted would report one slow request among many quick ones. */
  @Test
  void chargesAStallToEveryRequestThatWasDueDuringIt() throws Exception {
    try (ServerSocket listener = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      FutureTask<Integer> server = new FutureTask<>(() -> answerAfterStalling(listener, 300));
      Thread.ofPlatform().daemon().start(server);
      try (Load load = new Load(new Address(HOST, listener.getLocalPort()), Credentials.NONE, 1)) {
        Requests pings = Requests.verbatim(Requests.below(1), "?", "yes\n");
        Load.Result result = load.run(pings, 1, Duration.ofMillis(200), 1000);

        assertThat(result.latency().getTotalCount()).isEqualTo(200);
        assertThat(result.latency().getMinValue()).isGreaterThan(100_000);
        assertThat(result.latency().getValueAtPercentile(50)).isGreaterThan(199_000);
      }
      assertThat(server.get()).isEqualTo(200);
    }
  }

  private static int answerAfterStalling(ServerSocket listener, int millis) throws Exception {
    try (Socket client = listener.accept()) {
      int answered = 0;
      while (client.getInputStream().read() >= 0) {
        Thread.sleep(answered++ == 0 ? millis : 0);
        client.getOutputStream().write("yes\n".getBytes(US_ASCII));
      }
      return answered;
    }
  }

  private static void assertCounts(Supplier<Replies> kind, String text, int count, int misses) {
    for (int cut = 0; cut <= text.length(); cut++) {
      Replies replies = kind.get();
      assertThat(count(replies, text.substring(0, cut)) + count(replies, text.substring(cut)))
          .isEqualTo(count);
      assertThat(replies.takeMisses()).isEqualTo(misses);
    }
  }

  private static int count(Replies replies, String text) {
    return replies.count(ByteBuffer.wrap(text.getBytes(US_ASCII)), text.length());
  }
}

package io.holdfast.sentinel;

import static io.holdfast.sentinel.TestCluster.CREDENTIALS;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.holdfast.client.ServerConnection;
import io.holdfast.protocol.Credentials;
import io.holdfast.protocol.resp.Resp;
import io.holdfast.sentinel.TestCluster.Host;
import io.holdfast.sentinel.commands.OperatorProof;
import io.holdfast.sentinel.core.WarmUp;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** One sentinel, a master and a replica, as clients see them. */
class ClientPortTest {
  @TempDir static Path root;
  private static TestCluster cluster;
  private static Host sentinel;
  private static FakeNode master;
  private static FakeNode replica;

  @BeforeAll
  static void start() throws IOException {
    cluster = new TestCluster(root, 1);
    cluster.start();
    sentinel = cluster.sentinels.getFirst();
    master = cluster.addNode("a", 7);
    replica = cluster.addNode("b", 7);
  }

  @AfterAll
  static void stop() throws Exception {
    cluster.close();
  }

  @Test
  void describesTheShardInRedisSentinelsWords() {
    String port = Integer.toString(master.address.port());
    assertThat(sentinel.call("sentinel", "get-master-addr-by-name", "main"))
        .isEqualTo(Resp.array("127.0.0.1", port));
    assertThat(sentinel.call("SENTINEL", "GET-MASTER-ADDR-BY-NAME", "x")).isEqualTo(Resp.Nil.ARRAY);
    assertThat(sentinel.call("SENTINEL", "MASTERS").asList().getFirst().asMap())
        .containsAllEntriesOf(
            Resp.of(
                    Map.of(
                        "name",
                        "main",
                        "port",
                        port,
                        "flags",
                        "master",
                        "num-slaves",
                        "1",
                        "num-other-sentinels",
                        "0"))
                .asMap());
    assertThat(sentinel.call("SENTINEL", "REPLICAS", "main").asList().getFirst().asMap())
        .containsAllEntriesOf(
            Resp.of(
                    Map.of(
                        "name",
                        replica.address,
                        "flags",
                        "slave",
                        "master-link-status",
                        "ok",
                        "master-port",
                        port,
                        "slave-repl-offset",
                        "7"))
                .asMap());
    assertThat(sentinel.call("SENTINEL", "SENTINELS", "main").asList()).isEmpty();
    assertThat(sentinel.call("SENTINEL", "CKQUORUM", "main").asText()).startsWith("OK 1 usable");
    assertThat(sentinel.call("ROLE")).isEqualTo(Resp.array("sentinel", List.of("main")));
    assertThat(sentinel.call("INFO", "SENTINEL").asText())
        .startsWith("# Sentinel\r\n")
        .endsWith(
            "master0:name=main,status=ok,address=" + master.address + ",slaves=1,sentinels=1\r\n");
  }

  @Test
  void aStandbyIsNeverOfferedAndADeadReplicaHasADownTime() throws Exception {
    try (TestCluster other = new TestCluster(root, 1)) {
      other.start();
      Host host = other.sentinels.getFirst();
      other.addNode("a", 1);
      FakeNode reader;
      try (ServerConnection subscriber = host.connect()) {
        subscriber.call("SUBSCRIBE", "+slave");
        other.addNode("standby", 1, true);
        reader = other.addNode("b", 1);
        assertThat(
                subscriber.poll(Duration.ofSeconds(30)).orElseThrow().asList().getLast().asText())
            .startsWith("slave " + reader.address);
      }
      Callable<Map<String, Resp>> only =
          () -> {
            List<Resp> replicas = host.call("SENTINEL", "REPLICAS", "main").asList();
            assertThat(replicas).hasSize(1);
            return replicas.getFirst().asMap();
          };
      assertThat(only.call())
          .containsEntry("runid", Resp.bulk("b"))
          .doesNotContainKey("s-down-time");
      assertThat(host.call("SENTINEL", "MASTER", "main").asMap())
          .containsEntry("num-slaves", Resp.bulk("1"));
      assertThat(host.call("INFO").asText()).contains(",slaves=1,");
      reader.close();
      TestCluster.await(() -> only.call().containsKey("s-down-time"));
    }
  }

  @Test
  void helloLogsInAndSwitchesToMaps() {
    try (ServerConnection client = ServerConnection.open("127.0.0.1", sentinel.address.port())) {
      assertThat(code(client.tryCall("HELLO", 3))).isEqualTo("NOAUTH");
      assertThat(code(client.tryCall("HELLO", 4))).isEqualTo("NOPROTO");
      assertThat(client.call("HELLO", 3, "AUTH", "default", "password", "SETNAME", "app").asMap())
          .containsEntry("proto", new Resp.Int(3))
          .containsEntry("mode", Resp.bulk("sentinel"));
      assertThat(client.call("SENTINEL", "MASTER", "main")).isInstanceOf(Resp.Pairs.class);
      assertThat(client.call("CLIENT", "INFO").asText()).contains(" name=app ");
      assertThat(client.call("COMMAND").asList())
          .isNotEmpty()
          .allMatch(row -> row.asList().size() == 10);
      client.call("HOLDFAST", "MAP");
    }
  }

  @Test
  void inlineCommandsAndMistakesAreAnsweredInOrder() throws IOException {
    assertThat(
            exchange(
                    "PING\r\nAUTH no\r\nauth password\r\n\r\nping\nGET a\r\nsentinel x\r\nsentinel master\r\n*1\r\n$x\r\nPING\r\n")
                .lines())
        .containsExactly(
            "-NOAUTH Authentication required.",
            "-WRONGPASS invalid username-password pair or user is disabled.",
            "+OK",
            "+PONG",
            "-ERR unknown command 'GET', with args beginning with: 'a' ",
            "-ERR unknown subcommand 'x'. Try SENTINEL HELP.",
            "-ERR wrong number of arguments for 'sentinel|master' command",
            "-ERR Protocol error: invalid bulk length");
    assertThat(exchange("*1\r\n$1000000\r\n")).startsWith("-ERR Protocol error");
    assertThat(exchange("POST / HTTP/1.1\r\nHost: x\r\n\r\nAUTH password\r\n").lines()).hasSize(1);
  }

  @Test
  void whatCanLoseDataNeedsTheSecret() {
    try (ServerConnection app = sentinel.connect()) {
      assertThatThrownBy(() -> OperatorProof.present(app, new Credentials("password", "")))
          .hasMessageContaining("NOPERM");
      for (String command :
          List.of("FAILOVER main FORCE", "SET lossy-failover yes", "FORGET b", "RECOVER")) {
        Object[] words = ("HOLDFAST " + command).split(" ", -1);
        assertThat(code(app.tryCall(words))).as(command).isEqualTo("NOPERM");
      }
      OperatorProof.present(app, CREDENTIALS);
      List<Resp> replies =
          app.pipeline(
              List.of(
                  List.of("HOLDFAST", "SET", "lossy-failover", "no"),
                  List.of("SENTINEL", "CONFIG", "GET", "*")));
      assertThat(replies).containsExactly(Resp.Simple.OK, Resp.array("lossy-failover", "no"));
      assertThat(app.tryCall("HOLDFAST", "RECOVER").toString()).contains("nothing to recover");
      assertThat(app.tryCall("HOLDFAST", "FORGET", sentinel.id()).toString())
          .contains("the only sentinel");
    }
  }

  @Test
  void aSubscriberOnlyListensAndNobodyElsePublishes() {
    assertThat(code(sentinel.call("PUBLISH", "+switch-master", "x"))).isEqualTo("ERR");
    try (ServerConnection client = sentinel.connect()) {
      assertThat(client.call("PSUBSCRIBE", "+s*")).isEqualTo(Resp.array("psubscribe", "+s*", 1));
      assertThat(client.tryCall("ROLE").toString()).contains("Can't execute 'role'");
      assertThat(client.call("PING")).isEqualTo(Resp.array("pong", ""));
      sentinel.call("HOLDFAST", "SET", "lossy-failover", "yes");
      assertThat(client.poll(Duration.ofSeconds(10)))
          .contains(Resp.array("pmessage", "+s*", "+set", "lossy-failover yes"));
      assertThat(client.call("PUNSUBSCRIBE")).isEqualTo(Resp.array("punsubscribe", "+s*", 0));
      assertThat(client.call("PING").asText()).isEqualTo("PONG");
    }
  }

  @Test
  void aLongPipelineOfLargeRepliesArrivesWhole() {
    try (ServerConnection client = sentinel.connect()) {
      assertThat(client.pipeline(Collections.nCopies(3000, List.of("HOLDFAST", "STATUS"))))
          .hasSize(3000)
          .allMatch(Resp.Bulk.class::isInstance);
    }
  }

  @Test
  @Tag("slow")
  void theClientsThatHoldMostAreClosedWhenAllHoldTooMuch() {
    List<List<String>> subscriptions =
        IntStream.range(0, 256).mapToObj(n -> List.of("SUBSCRIBE", "%256d".formatted(n))).toList();
    List<ServerConnection> greedy = new ArrayList<>();
    try (ServerConnection modest = sentinel.connect()) {
      for (int i = 0; i < 800; i++) {
        greedy.add(sentinel.connect());
        greedy.getLast().pipeline(subscriptions.subList(0, i < 100 ? 256 : 250));
      }
      String clients = modest.call("CLIENT", "LIST").asText();
      assertThat(clients.lines().filter(line -> line.contains("sub=250"))).hasSize(700);
      assertThat(clients.lines().filter(line -> line.contains("sub=256"))).hasSizeBetween(1, 99);
    } finally {
      greedy.forEach(ServerConnection::close);
    }
  }

  @Test
  void aClashIsNamed() throws Exception {
    try (TestCluster other = new TestCluster(root, 1)) {
      Host host = other.sentinels.getFirst();
      host.raftPort = sentinel.address.port();
      assertThatIOException().isThrownBy(host::start).withMessageContaining("(--raft-port)");
      host.dir = sentinel.dir;
      assertThatIOException().isThrownBy(host::start).withMessageContaining("in use by another");
    }
  }

  @Test
  void theRehearsalReachesAPromotion() {
    assertThat(WarmUp.run().master().id()).isEqualTo("replica");
  }

  private static String code(Resp reply) {
    return ((Resp.Err) reply).code();
  }

  /** Returns all that comes back until the sentinel closes the connection. */
  private static String exchange(String text) throws IOException {
    try (Socket socket = new Socket(InetAddress.getLoopbackAddress(), sentinel.address.port())) {
      socket.setSoTimeout(10_000);
      socket.getOutputStream().write(text.getBytes(UTF_8));
      return new String(socket.getInputStream().readAllBytes(), UTF_8);
    }
  }
}

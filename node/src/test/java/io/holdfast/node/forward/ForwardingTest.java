package io.holdfast.node.forward;

import static io.holdfast.node.TestShard.until;
import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;

import io.holdfast.client.ServerConnection;
import io.holdfast.node.Node;
import io.holdfast.node.TestShard;
import io.holdfast.node.memory.PagePool;
import io.holdfast.node.session.Session;
import io.holdfast.protocol.Ports;
import io.holdfast.protocol.resp.Resp;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** One shard of two nodes, reached through a proxy and through the memcached ports. */
class ForwardingTest {
  @TempDir static Path dir;
  private static TestShard shard;
  private static TestProxy proxy;
  private static final List<Node> NODES = new ArrayList<>();
  private static final List<Integer> MEMCACHED_PORTS = new ArrayList<>();

  @BeforeAll
  static void start() throws IOException {
    shard = new TestShard(dir);
    for (String name : List.of("a", "b")) {
      MEMCACHED_PORTS.add(Ports.free());
      NODES.add(
          shard.add(
              name, config -> config.maxMemory(32 << 20).memcachedPort(MEMCACHED_PORTS.getLast())));
    }
    proxy = new TestProxy(shard);
  }

  @AfterAll
  static void stop() throws IOException {
    proxy.close();
    shard.close();
  }

  @Test
  void ownRepliesAndAnswersKeepTheirOrderInADeepPipeline() {
    List<List<Object>> commands = new ArrayList<>();
    List<Resp> expected = new ArrayList<>();
    Random random = new Random(1);
    for (int count = 0; count < 10_000; ) {
      boolean own = random.nextBoolean();
      commands.add(own ? List.of("ECHO", count) : List.of("INCR", "ordered"));
      expected.add(own ? Resp.bulk("" + count) : new Resp.Int(++count));
    }
    assertThat(proxy.connect().pipeline(commands)).isEqualTo(expected);
  }

  @Test
  void eachClientKeepsItsDatabaseProtocolAndSilenceOnASharedPipe() {
    List<ServerConnection> clients = List.of(proxy.connect(), proxy.connect(), proxy.connect());
    ServerConnection special = clients.getFirst();
    special.call("HELLO", 3);
    special.call("SELECT", 5);
    special.send("CLIENT", "REPLY", "SKIP");
    special.send("HSET", "shared", "f", "v");
    assertThat(special.call("HGETALL", "shared")).isInstanceOf(Resp.Pairs.class);
    assertThat(special.call("HGET", "shared", "f").asText()).isEqualTo("v");
    assertThat(clients.getLast().call("HGETALL", "shared")).isEqualTo(Resp.array());
  }

  @Test
  void largeValuesPassBothWays() {
    byte[] value = new byte[5 << 20];
    new Random(2).nextBytes(value);
    ServerConnection client = proxy.connect();
    client.call("SET", "large", value);
    List<Resp> replies = client.pipeline(Collections.nCopies(6, List.of("GET", "large")));
    assertThat(replies).hasSize(6).containsOnly(new Resp.Bulk(value));
  }

  @Test
  void withOneShardATransactionMayMixSlotsAndWatchesWork() {
    ServerConnection client = proxy.connect();
    List<List<?>> transaction =
        List.of(
            List.of("MULTI"),
            List.of("MSET", "x", 1, "y", 2),
            List.of("INCR", "z"),
            List.of("EXEC"));
    client.call("WATCH", "x", "y");
    proxy.connect().call("SET", "y", "other");
    assertThat(client.pipeline(transaction).getLast().isNil()).isTrue();
    client.call("WATCH", "x");
    client.call("UNWATCH");
    client.call("WATCH", "y");
    proxy.connect().call("SET", "x", "other");
    assertThat(client.pipeline(transaction).getLast())
        .isEqualTo(Resp.array(Resp.Simple.OK, new Resp.Int(1)));
  }

  @Test
  void aTransactionCannotChangeTheLinkThatOthersShare() {
    ServerConnection client = proxy.connect();
    client.pipeline(List.of(List.of("MULTI"), List.of("SET", "k", 1), List.of("SUBSCRIBE", "c")));
    assertThat(client.tryCall("EXEC").toString()).contains("EXECABORT", "subscribe");
    assertThat(client.call("GET", "k").isNil()).isTrue();
  }

  @Test
  void aBlockedClientStopsNobodyAndTakesNothingOnceItHasGone() {
    ServerConnection gone = proxy.connect();
    gone.send("BLPOP", "jobs", 0);
    until(() -> blockedClients() == 1);
    gone.close();
    until(() -> blockedClients() == 0);
    ServerConnection worker = proxy.connect();
    worker.send("BLPOP", "jobs", 0);
    until(() -> blockedClients() == 1);
    proxy.connect().call("RPUSH", "jobs", "one");
    assertThat(worker.read()).isEqualTo(Resp.command("jobs", "one"));
  }

  @Test
  void everyMemcachedPortServesEveryKey() throws IOException {
    for (int port : MEMCACHED_PORTS) {
      String requests =
          "flush_all noreply\r\nset m 5 0 1 noreply\r\n7\r\nincr m 3\r\nbogus\r\nget no m no\r\nmn\r\n";
      assertThat(converse(port, requests))
          .isEqualTo("10\r\nERROR\r\nVALUE m 5 2\r\n10\r\nEND\r\nMN\r\n");
    }
  }

  @Test
  void aLargeRequestIsCountedUntilItIsAnswered() {
    PagePool pool = proxy.engine().store().pool();
    ServerConnection waiter = proxy.connect();
    List<Object> words = new ArrayList<>(List.of("BLPOP"));
    words.addAll(Collections.nCopies(40, "k".repeat(60_000)));
    words.addAll(List.of("awaited", 0));
    waiter.send(words.toArray());
    until(() -> blockedClients() == 1);
    assertThat(pool.used()).isGreaterThan(2 << 20);

    proxy.connect().call("RPUSH", "awaited", "v");
    until(() -> pool.used() == 0);
  }

  @Test
  @Tag("slow")
  @Timeout(value = 120, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
  void aPipelineThatIsAllWrittenBeforeAnyIsReadCompletesOnEveryPort() throws IOException {
    String value = "v".repeat(100_000);
    String resp = "*3\r\n$3\r\nSET\r\n$1\r\nw\r\n$100000\r\n" + value + "\r\nGET w\r\n";
    assertAnswersEach(proxy.port(), resp, "+OK\r\n$100000\r\n" + value + "\r\n");
    for (int port : MEMCACHED_PORTS) {
      assertAnswersEach(
          port,
          "set w 0 0 100000\r\n" + value + "\r\nget w\r\n",
          "STORED\r\nVALUE w 0 100000\r\n" + value + "\r\nEND\r\n");
    }
  }

  @Test
  void aWriteTooLargeForTheMasterIsRefusedAndTheLinkStaysInStep() {
    proxy.connect().call("SET", "bystander", "v");
    List<Resp> replies =
        proxy
            .connect()
            .pipeline(List.of(List.of("SET", "huge", new byte[40 << 20]), List.of("GET", "huge")));
    assertThat(replies.getFirst().toString()).contains("OOM");
    assertThat(replies.getLast().isNil()).isTrue();
    assertThat(proxy.connect().call("GET", "bystander").asText()).isEqualTo("v");
  }

  @Test
  void aHandoverLosesRepeatsAndReordersNothing() {
    ServerConnection subscriber = proxy.connect();
    subscriber.call("SUBSCRIBE", "news");
    ServerConnection watcher = proxy.connect();
    watcher.call("WATCH", "watched");
    ServerConnection worker = proxy.connect();
    worker.send("BLPOP", "later", 0);
    until(() -> blockedClients() == 1);
    ServerConnection writer = proxy.connect();
    assertThat(writer.call("PUBLISH", "news", "before").asLong()).isEqualTo(1);

    ServerConnection sentinel = shard.connectToSentinel();
    sentinel.send("HOLDFAST", "FAILOVER", "main");
    int sent = 0;
    while (sentinel.poll(Duration.ofMillis(1)).isEmpty()) {
      writer.send("INCR", "handed");
      sent++;
    }
    proxy.catchUp();
    for (int count = 1; count <= sent; count++) {
      assertThat(writer.read().asLong()).isEqualTo(count);
    }

    writer.call("RPUSH", "later", "job");
    assertThat(worker.read()).isEqualTo(Resp.command("later", "job"));
    until(() -> writer.call("PUBLISH", "news", "after").asLong() == 1);
    assertThat(List.of(subscriber.read(), subscriber.read()))
        .containsExactly(
            Resp.command("message", "news", "before"), Resp.command("message", "news", "after"));
    watcher.pipeline(List.of(List.of("MULTI"), List.of("SET", "watched", 1)));
    assertThat(watcher.call("EXEC").isNil()).isTrue();
    awaitBothNodes();
  }

  @Test
  void aScanStartsAgainWithANewMaster() {
    ServerConnection client = proxy.connect();
    client.call("SELECT", 7);
    client.pipeline(IntStream.range(0, 300).mapToObj(i -> List.of("SET", i, i)).toList());
    String cursor = client.call("SCAN", 0, "COUNT", 50).asList().getFirst().asText();
    shard.connectToSentinel().call("HOLDFAST", "FAILOVER", "main");
    proxy.catchUp();
    awaitBothNodes();

    assertThat(client.call("SCAN", cursor, "COUNT", 10_000).asList().getLast().asList())
        .hasSize(300);
  }

  @Test
  @Tag("slow")
  void aClientThatLetsAGigabyteOfAnswersPileUpIsDropped() throws IOException {
    proxy.connect().call("SET", "v", new byte[5 << 20]);
    Socket socket = new Socket();
    try (var client =
        ServerConnection.open(socket, "127.0.0.1", proxy.port(), Duration.ofSeconds(30), null)) {
      Session session = proxy.session(client.call("CLIENT", "ID").asLong());
      client.pipeline(Collections.nCopies(200, List.of("STRLEN", "v"))); // Answers seem small.
      socket.getOutputStream().write("GET v\r\n".repeat(280).getBytes(US_ASCII));

      until(() -> session.quitting || session.link.outputBytes() > 1200 << 20);
      assertThat(session.quitting).isTrue();
    }
    proxy.connect().call("DEL", "v");
  }

  @Test
  void aWriteWhoseLinkBreaksRunsOnce() {
    ServerConnection writer = proxy.connect();
    List<ServerConnection> operators = NODES.stream().map(shard::connect).toList();
    long count = 0;
    for (int round = 0; round < 20; round++) {
      for (int i = 0; i < 200; i++) {
        writer.send("INCR", "broken");
      }
      for (Node node : NODES) {
        node.engine().sessions().all().stream()
            .filter(session -> session.info.name.equals("holdfast-forwarder"))
            .forEach(session -> session.link.close());
      }
      for (int i = 0; i < 200; i++) {
        assertThat(writer.read().asLong()).isEqualTo(++count);
      }
    }
    assertThat(operators).allMatch(node -> node.call("GET", "broken").asText().equals("4000"));
  }

  private static void awaitBothNodes() {
    until(() -> NODES.stream().allMatch(node -> node.condition().whyNotReady() == null));
    NODES.forEach(shard::awaitOnline);
  }

  private static long blockedClients() {
    return NODES.stream()
        .flatMap(node -> node.engine().sessions().all().stream())
        .filter(session -> session.current.isSleeping())
        .count();
  }

  private static void assertAnswersEach(int port, String request, String reply) throws IOException {
    try (Socket socket = new Socket(InetAddress.getLoopbackAddress(), port)) {
      for (int i = 0; i < 1200; i++) {
        socket.getOutputStream().write(request.getBytes(US_ASCII));
      }
      for (int i = 0; i < 1200; i++) {
        assertThat(socket.getInputStream().readNBytes(reply.length())).asString().isEqualTo(reply);
      }
    }
  }

  private static String converse(int port, String requests) throws IOException {
    try (Socket socket = new Socket(InetAddress.getLoopbackAddress(), port)) {
      socket.setSoTimeout(30_000);
      socket.getOutputStream().write(requests.getBytes(US_ASCII));
      socket.shutdownOutput();
      return new String(socket.getInputStream().readAllBytes(), US_ASCII);
    }
  }
}

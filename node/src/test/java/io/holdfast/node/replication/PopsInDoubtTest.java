package io.holdfast.node.replication;

import static io.holdfast.node.TestShard.until;
import static org.assertj.core.api.Assertions.assertThat;

import io.holdfast.client.ServerConnection;
import io.holdfast.node.Node;
import io.holdfast.node.TestShard;
import io.holdfast.node.forward.TestProxy;
import io.holdfast.node.store.Keyspace;
import io.holdfast.node.store.Locks;
import io.holdfast.protocol.Slots;
import io.holdfast.protocol.resp.Resp;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Blocking pops whose replies do not get out: held for a replica, or behind an unread one. */
class PopsInDoubtTest {
  /** More than the buffers of two sockets take. */
  private static final int PLUG_BYTES = 8 << 20;

  private static TestShard shard;
  private static Node master;
  private static Node replica;

  private final List<Socket> sockets = new ArrayList<>();
  private final Locks replicasLocks =
      new Keyspace(replica.engine().store(), Keyspace.Listener.NONE).locks();
  private ServerConnection client = shard.connect(master);

  @BeforeAll
  static void start(@TempDir Path dir) throws IOException {
    shard = new TestShard(dir);
    master = shard.add("a");
    replica = shard.add("b");
  }

  @AfterEach
  void clear() throws IOException {
    replicasLocks.release();
    for (Socket socket : sockets) {
      socket.close();
    }
    awaitInDoubt(0);
    shard.assertSameData(master, replica);
    client.call("FLUSHALL");
  }

  @AfterAll
  static void stop() throws IOException {
    shard.close();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "BLPOP none list 0",
        "BRPOP list 0\r\nBRPOP list 0\r\nBLPOP list 0",
        "BLMPOP 0 1 list LEFT COUNT 1500",
        "BLMPOP 0 1 list RIGHT COUNT 9999",
        "BZPOPMIN zset 0",
        "BZPOPMAX zset 0",
        "BZMPOP 0 1 zset MAX COUNT 9999"
      })
  void aClientThatClosesWhileItsReplyIsHeldTakesNothing(String pop) throws IOException {
    client.pipeline(IntStream.range(0, 2000).mapToObj(i -> List.of("RPUSH", "list", i)).toList());
    client.pipeline(
        IntStream.range(0, 2000).mapToObj(i -> List.of("ZADD", "zset", i / 7.0, i)).toList());
    client.call("ZADD", "zset", "inf", "top");
    client.call("EXPIRE", "list", 1000);
    List<Resp> before = shard.digest(master);

    stopAcknowledgements();
    Socket consumer = send(master, pop);
    until(() -> inDoubt(master) == pop.lines().count());
    consumer.close();
    awaitEndOfInput();
    replicasLocks.release();

    awaitInDoubt(0);
    assertThat(shard.digest(master)).isEqualTo(before);
  }

  @Test
  void aClientThatOnlyShutsItsSideGetsItsElementOnce() throws IOException {
    client.call("RPUSH", "q", "job");
    stopAcknowledgements();
    Socket consumer = send(master, "BLPOP q 0");
    consumer.shutdownOutput();
    until(() -> inDoubt(master) == 1);
    awaitEndOfInput();
    replicasLocks.release();

    assertThat(consumer.getInputStream().readAllBytes()).asString().endsWith("job\r\n");
    awaitInDoubt(0);
    assertThat(client.call("LLEN", "q").asLong()).isZero();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "LPOP q",
        "LMPOP 1 q LEFT",
        "BLMOVE q busy LEFT LEFT 0",
        "MULTI\r\nBLPOP q 0\r\nEXEC",
        "HF.ONCE 0123456789abcdef01234567 BLPOP q 0"
      })
  void otherPopsAreNeverInDoubt(String pop) throws IOException {
    client.call("RPUSH", "q", "ticket");
    stopAcknowledgements();
    long tail = master.engine().log().tail();
    send(master, pop);
    until(() -> master.engine().log().tail() > tail);
    assertThat(inDoubt(master)).isZero();
  }

  @Test
  void anElementThatIsPutBackWakesTheNextConsumer() throws IOException {
    Socket stuck = popWithoutReading("q");
    ServerConnection next = shard.connect(master);
    next.send("BLPOP", "q", 0);
    stuck.close();
    assertThat(next.read().asList().getLast().asBytes()).hasSize(PLUG_BYTES);
  }

  @Test
  void aForwardedPopIsUndoneIfItsProxyGoesAndOnlyThen() throws IOException {
    client.call("RPUSH", "q", "first", "second", "third", "fourth");
    try (TestProxy proxy = new TestProxy(shard)) {
      try (ServerConnection brief = proxy.connect()) {
        assertThat(brief.call("BLPOP", "q", 0)).isEqualTo(Resp.array("q", "first"));
      }
      Socket halfShut = send(proxy.port(), "BLPOP q 0");
      halfShut.shutdownOutput();
      assertThat(halfShut.getInputStream().readAllBytes()).asString().endsWith("second\r\n");
      awaitInDoubt(0);

      stopAcknowledgements();
      send(proxy.port(), "BLPOP q 0");
      until(() -> inDoubt(master) == 1);
    }
    replicasLocks.release();
    awaitInDoubt(0);
    assertThat(client.call("LRANGE", "q", 0, -1)).isEqualTo(Resp.array("third", "fourth"));
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aForwardedPopOutlivesItsMasterOnceWhetherOrNotItsProxyDoes(
      boolean proxyDies, @TempDir Path dir) throws IOException {
    try (TestShard own = new TestShard(dir)) {
      Node first = own.add("a");
      List<Node> heirs = List.of(own.add("b"), own.add("c"));
      own.connect(first).call("RPUSH", "q", "job", "next");
      Locks slow = new Keyspace(heirs.getLast().engine().store(), Keyspace.Listener.NONE).locks();
      try (TestProxy proxy = new TestProxy(own)) {
        ServerConnection consumer = proxy.connect();
        until(
            () -> {
              slow.wantAll();
              return slow.acquire();
            });
        consumer.send("BLPOP", "q", 0);
        until(() -> inDoubt(heirs.getFirst()) == 1);
        first.stopped().completeExceptionally(new IOException("killed"));
        first.close();
        ServerConnection sentinel = own.connectToSentinel();
        until(
            () ->
                sentinel
                    .call("SENTINEL", "GET-MASTER-ADDR-BY-NAME", "main")
                    .asList()
                    .contains(Resp.bulk(String.valueOf(heirs.getFirst().port()))));
        if (!proxyDies) {
          slow.release();
          proxy.catchUp();
          assertThat(consumer.read()).isEqualTo(Resp.array("q", "job"));
          until(() -> heirs.stream().allMatch(heir -> inDoubt(heir) == 0));
        }
      } finally {
        slow.release();
      }

      until(() -> heirs.stream().allMatch(heir -> inDoubt(heir) == 0));
      assertThat(own.connect(heirs.getFirst()).call("LRANGE", "q", 0, -1))
          .isEqualTo(proxyDies ? Resp.array("job", "next") : Resp.array("next"));
    }
  }

  @Test
  void aFlushTakesWhatIsInDoubtInItsDatabaseAndASwapMovesIt() throws IOException {
    Socket swapped = popWithoutReading("swapped");
    client.call("SWAPDB", 0, 1);
    Socket flushed = popWithoutReading("flushed");
    client.call("FLUSHDB");
    awaitInDoubt(1);
    swapped.close();
    flushed.close();
    awaitInDoubt(0);

    assertThat(client.call("DBSIZE").asLong()).isZero();
    client.call("SELECT", 1);
    assertThat(client.call("KEYS", "*")).isEqualTo(Resp.array("swapped"));
  }

  @Test
  void aKeyThatHasChangedTypeIsLeftAlone() throws IOException {
    Socket stuck = popWithoutReading("q");
    client.call("SET", "q", "text");
    stuck.close();
    awaitInDoubt(0);
    assertThat(client.call("GET", "q").asText()).isEqualTo("text");
  }

  @Test
  @Tag("slow")
  void aPipelineOfPopsThatPassesTheBudgetRepeatsAndLosesNone() {
    int jobs = 40_000;
    List<Object> push = new ArrayList<>(List.of("RPUSH", "q"));
    IntStream.range(0, jobs).forEach(push::add);
    client.call(push.toArray());
    stopAcknowledgements();
    IntStream.range(0, jobs).forEach(_ -> client.send("BLPOP", "q", 0));
    until(() -> inDoubt(master) > 20_000);
    assertThat(inDoubt(master)).isLessThan(22_000);
    replicasLocks.release();

    assertThat(Stream.generate(client::read).limit(jobs))
        .extracting(reply -> Integer.parseInt(reply.asList().getLast().asText()))
        .isEqualTo(IntStream.range(0, jobs).boxed().toList());
  }

  @Test
  @Tag("slow")
  void aSuccessorPutsBackWhatItLearnedInAFullSync() throws IOException {
    replica.close();
    client.call("RPUSH", "q", "delivered");
    client.call("BLPOP", "q", 0);
    client.call("RPUSH", "q", new byte[PLUG_BYTES]);
    send(master, "BLPOP q 0");
    until(() -> client.call("LLEN", "q").asLong() == 0);
    Node heir = shard.add("c");
    assertThat(inDoubt(heir)).isEqualTo(1);

    master.close();
    master = heir;
    replica = shard.add("d");
    client = shard.connect(master);
    assertThat(client.call("LLEN", "q").asLong()).isEqualTo(1);
    assertThat(client.call("LINDEX", "q", 0).asBytes()).hasSize(PLUG_BYTES);
  }

  @Test
  @Tag("slow")
  void anElementInDoubtSurvivesACleanStopAndASlotMove(@TempDir Path dir) throws IOException {
    try (TestShard own = new TestShard(dir)) {
      Node first = own.add("a");
      own.connect(first).call("RPUSH", "q", new byte[PLUG_BYTES]);
      send(first, "BLPOP q 0");
      until(() -> inDoubt(first) == 1);
      first.close();

      Node source = own.add("a");
      assertThat(own.connect(source).call("LLEN", "q").asLong()).isEqualTo(1);
      Node target = own.addTo("second", "b");
      own.connect(source).call("RPUSH", "stays", new byte[PLUG_BYTES]);
      send(source, "BLPOP q 0");
      send(source, "BLPOP stays 0");
      until(() -> inDoubt(source) == 2);
      int slot = Slots.of("q".getBytes(StandardCharsets.US_ASCII));
      own.move("main", "second", slot, slot);

      assertThat(own.connect(target).call("LLEN", "q").asLong()).isEqualTo(1);
      assertThat(inDoubt(target)).isZero();
      assertThat(inDoubt(source)).isEqualTo(1);
    }
  }

  private Socket popWithoutReading(String key) throws IOException {
    int before = inDoubt(master);
    client.call("RPUSH", key, new byte[PLUG_BYTES]);
    Socket consumer = send(master, "BLPOP " + key + " 0");
    awaitInDoubt(before + 1);
    return consumer;
  }

  private Socket send(Node node, String lines) throws IOException {
    return send(node.port(), lines);
  }

  private Socket send(int port, String lines) throws IOException {
    Socket socket = new Socket();
    sockets.add(socket);
    socket.setReceiveBufferSize(4096);
    socket.connect(new InetSocketAddress(InetAddress.getLoopbackAddress(), port));
    socket.getOutputStream().write((lines + "\r\n").getBytes(StandardCharsets.US_ASCII));
    return socket;
  }

  private void stopAcknowledgements() {
    until(
        () -> {
          replicasLocks.wantAll();
          return replicasLocks.acquire();
        });
  }

  private static void awaitEndOfInput() {
    until(() -> master.engine().sessions().all().stream().anyMatch(session -> session.quitting));
  }

  private static void awaitInDoubt(int pops) {
    until(() -> inDoubt(master) == pops && inDoubt(replica) == pops);
  }

  private static int inDoubt(Node node) {
    return node.engine().shardState().popsInDoubt().size();
  }
}

package io.holdfast.node.forward;

import static io.holdfast.node.TestShard.until;
import static org.assertj.core.api.Assertions.assertThat;

import io.holdfast.client.ServerConnection;
import io.holdfast.node.Node;
import io.holdfast.node.TestShard;
import io.holdfast.protocol.Slots;
import io.holdfast.protocol.resp.Resp;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Two shards. The keys "b" and "c" are the first's, and "a" and "d" the second's. */
class ShardsTest {
  private static final String CROSS_SLOT = "CROSSSLOT";

  @TempDir static Path dir;
  private static TestShard cluster;
  private static Node first;
  private static Node replica;
  private static Node second;
  private static TestProxy proxy;
  private static long writers;

  @BeforeAll
  static void start() throws IOException {
    cluster = new TestShard(dir);
    first = cluster.add("first");
    replica = cluster.add("replica");
    second = cluster.addTo("second", "second");
    cluster.move("main", "second", 8192, 16_383);
    proxy = new TestProxy(cluster);
  }

  @AfterAll
  static void stop() throws IOException {
    proxy.close();
    cluster.close();
  }

  /** The nodes hear of the last test's moves a moment after the sentinel. */
  @BeforeEach
  void settleAndEmpty() {
    for (Node node : List.of(first, replica, second)) {
      try (ServerConnection client = clusterPort(node)) {
        until(() -> client.call("CLUSTER", "NODES").asText().contains(" connected 0-8191\n"));
      }
    }
    cluster.connect(first).call("FLUSHALL");
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aResentTransactionWithoutKeysFindsItsResultOnAnyShard(boolean viaProxy) {
    ServerConnection client = plain(viaProxy);
    byte[] ran = token();
    client.call("MULTI");
    client.call("INCR", "a");
    Resp result = client.call("HF.ONCE", ran, "EXEC");
    client.call("MULTI");
    assertThat(client.call("HF.AGAIN", ran, "EXEC")).isEqualTo(result);
    client.call("MULTI");
    client.tryCall("NOSUCH");
    assertThat(client.call("HF.AGAIN", ran, "EXEC")).isEqualTo(result);

    byte[] delayed = token();
    client.call("MULTI");
    assertThat(client.call("HF.AGAIN", delayed, "EXEC").asList()).isEmpty();
    client.call("MULTI");
    client.call("INCR", "a");
    assertThat(client.call("HF.ONCE", delayed, "EXEC").asList()).isEmpty();
    client.call("MULTI");
    client.tryCall("NOSUCH");
    assertThat(client.tryCall("HF.AGAIN", token(), "EXEC").toString()).contains("EXECABORT");
    assertThat(client.call("GET", "a").asText()).isEqualTo("1");
  }

  @Test
  void aProxysInfoAddsUpTheShards() {
    ServerConnection client = proxy.connect();
    client.call("MSET", "a", 1, "b", 2, "c", 3);
    client.call("EXPIRE", "a", 1000);
    long limit = first.engine().store().pool().limit() + second.engine().store().pool().limit();

    until(() -> client.call("INFO").asText().contains("proxy_shards_answering:2\r\n"));
    assertThat(client.call("INFO").asText())
        .contains("db0:keys=3,expires=1,", "\nmaxmemory:" + limit + "\r\n", "role:master");
  }

  @Test
  void theResultOfATransactionReplacesWhatAnEnquiryLeftWhenItsSlotArrives() {
    ServerConnection client = plain(false);
    byte[] token = token();
    List<Resp> results = new ArrayList<>();
    client.call("MULTI");
    client.call("INCR", "a");
    results.add(client.call("HF.ONCE", token, "EXEC"));
    client.call("MULTI");
    results.add(client.call("HF.AGAIN", token, "EXEC"));
    cluster.move("second", "main", 8192, 16_383);
    client.call("MULTI");
    client.call("INCR", "a");
    results.add(client.call("HF.AGAIN", token, "EXEC"));
    cluster.move("main", "second", 8192, 16_383);
    assertThat(results).containsOnly(Resp.array(new Resp.Int(1)));
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aResendThatSpansShardsHasAnUnknownOutcome(boolean viaProxy) {
    ServerConnection client = plain(viaProxy);
    assertThat(
            List.of(
                client.tryCall("HF.AGAIN", token(), "RENAME", "a", "b"),
                client.tryCall("HF.AGAIN", token(), "DEL", "a", "b"),
                client.tryCall("HF.AGAIN", token(), "FLUSHALL")))
        .allMatch(reply -> reply instanceof Resp.Err error && error.code().equals("UNKNOWN"));
  }

  private static byte[] token() {
    return ByteBuffer.allocate(24).putLong(++writers).array();
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void commandsOfManyKeysAreSplitAndJoined(boolean viaProxy) {
    List<Resp> replies =
        plain(viaProxy)
            .pipeline(
                List.of(
                    List.of("MSET", "a", 1, "b", 2, "{a}x", 3, "a", 4),
                    List.of("INCR", "b"),
                    List.of("MGET", "a", "none", "b", "{a}x", "a"),
                    List.of("EXISTS", "a", "b", "a", "none"),
                    List.of("DEL", "a", "b", "a"),
                    List.of("DBSIZE"),
                    List.of("MSET", "a", 1, "b")));
    assertThat(replies.subList(0, 6))
        .containsExactly(
            Resp.Simple.OK,
            new Resp.Int(3),
            Resp.array(
                Resp.bulk("4"), Resp.Nil.BULK, Resp.bulk("3"), Resp.bulk("3"), Resp.bulk("4")),
            new Resp.Int(3),
            new Resp.Int(2),
            new Resp.Int(1));
    assertThat(replies.getLast().toString()).contains("wrong number of arguments");
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void theLimitOnClientsIsShown(boolean viaProxy) {
    ServerConnection client = plain(viaProxy);
    assertThat(client.call("CONFIG", "GET", "maxclients").asList().stream().map(Resp::asText))
        .containsExactly("maxclients", "10000");
    assertThat(client.call("INFO", "clients").asText()).contains("maxclients:10000");
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void listingsCoverTheCluster(boolean viaProxy) {
    ServerConnection client = plain(viaProxy);
    client.call("SELECT", 3);
    assertThat(client.call("RANDOMKEY").isNil()).isTrue();
    client.call("SET", "key0", 1);
    assertThat(client.call("RANDOMKEY").asText()).isEqualTo("key0");
    List<String> keys = fill(client);
    assertThat(client.call("KEYS", "*").asList().stream().map(Resp::asText))
        .containsExactlyInAnyOrderElementsOf(keys);
    assertThat(scan(client, () -> {})).containsExactlyInAnyOrderElementsOf(keys);
    assertThat(client.tryCall("SCAN", "x").toString()).contains("invalid cursor");
    assertThat(plain(viaProxy).call("DBSIZE").asLong()).isZero();
    client.call("FLUSHDB");
    assertThat(client.call("DBSIZE").asLong()).isZero();
  }

  @Test
  void aClientThatKnowsTheShardsScansOne() {
    ServerConnection client = cluster.connect(first);
    List<String> own = fill(client).stream().filter(key -> Slots.of(key) < 8192).toList();
    client.call("HF.HELLO");
    assertThat(scan(client, () -> {})).containsExactlyInAnyOrderElementsOf(own);
  }

  @Test
  void aCommandForEveryShardWaitsForAMapThatIsTrue() {
    ServerConnection client = proxy.connect();
    move("second", "main", 8192, 16_383);
    fill(client);
    cluster.move("main", "second", 8192, 16_383);
    client.send("DBSIZE");
    client.send("FLUSHALL");
    client.send("SET", "a", 1);
    assertThat(client.poll(Duration.ofMillis(100))).isEmpty();
    proxy.catchUp();
    assertThat(client.read().asLong()).isEqualTo(300);
    assertThat(List.of(client.read(), client.read())).containsOnly(Resp.Simple.OK);
    assertThat(client.call("KEYS", "*")).isEqualTo(Resp.command("a"));
  }

  @Test
  void aScanMissesNoKeyThatMovesBehindIt() {
    ServerConnection client = cluster.connect(first);
    List<String> keys = fill(client);
    int[] steps = {0};
    Runnable moveOnce =
        () -> {
          if (++steps[0] == 3) {
            move("second", "main", 8192, 12_000);
          }
        };
    assertThat(scan(client, moveOnce)).containsExactlyInAnyOrderElementsOf(keys);
    move("main", "second", 8192, 12_000);
  }

  @Test
  void aScanMissesNoKeyWhenOneShardIsLeft() {
    ServerConnection client = cluster.connect(first);
    List<String> keys = fill(client);
    int[] steps = {0};
    Runnable drainOnce =
        () -> {
          if (++steps[0] == 3) {
            move("second", "main", 8192, 16_383);
          }
        };
    Set<String> found = scan(client, drainOnce);
    move("main", "second", 8192, 16_383);
    assertThat(found).containsExactlyInAnyOrderElementsOf(keys);
  }

  @Test
  void aLoadedScriptRunsFromAShardWithNoSlots() {
    move("second", "main", 8192, 16_383);
    ServerConnection client = cluster.connect(second);
    String digest = client.call("SCRIPT", "LOAD", "return 'slotless'").asText();
    Resp result = client.tryCall("EVALSHA", digest, 0);
    move("main", "second", 8192, 16_383);
    assertThat(result).isEqualTo(Resp.bulk("slotless"));
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void whatMustBeAtomicKeepsToOneSlot(boolean viaProxy) {
    ServerConnection client = plain(viaProxy);
    String script = "return redis.call('incr', ARGV[1])";
    assertThat(client.call("EVAL", script, 1, "a", "{a}n").asLong()).isEqualTo(1);
    assertThat(transact(client, List.of("INCR", "{a}n"), List.of("GET", "{a}n")))
        .isEqualTo(Resp.array(new Resp.Int(2), Resp.bulk("2")));
    client.call("RPUSH", "c", "item");
    assertThat(
            Stream.of(
                client.tryCall("EVAL", script, 1, "b", "c"),
                client.tryCall("EVAL", script, 0, "a"),
                client.tryCall("EVAL", "return redis.call('flushall')", 0),
                client.tryCall("SWAPDB", 0, 1),
                client.tryCall("SUNION", "b", "c"),
                client.tryCall("BLPOP", "a", "b", 1),
                client.tryCall("SORT", "c", "ALPHA", "GET", "other*"),
                transact(client, List.of("SET", "a", 1), List.of("SET", "d", 1)),
                transact(client, List.of("FLUSHALL"))))
        .allSatisfy(reply -> assertThat(reply.toString()).contains(CROSS_SLOT));
    assertThat(client.call("DBSIZE").asLong()).isEqualTo(2);
  }

  @Test
  void aLoadedScriptRunsOnEveryShard() {
    ServerConnection client = cluster.connect(first);
    String digest = client.call("SCRIPT", "LOAD", "return KEYS[1]").asText();
    assertThat(client.call("EVALSHA", digest, 1, "a").asText()).isEqualTo("a");
    assertThat(client.call("EVALSHA", digest, 1, "b").asText()).isEqualTo("b");
    String local = clusterPort(first).call("SCRIPT", "LOAD", "return 0").asText();
    assertThat(client.call("SCRIPT", "EXISTS", local, digest))
        .isEqualTo(Resp.array(new Resp.Int(0), new Resp.Int(1)));
  }

  @Test
  void aReplicaRefusesWritesAndFindsEveryKey() {
    cluster.connect(second).call("MSET", "a", 1, "b", 2);
    ServerConnection client = cluster.connect(replica);
    assertThat(client.call("MGET", "a", "b")).isEqualTo(Resp.command(1, 2));
    assertThat(client.tryCall("SET", "a", 3).toString()).contains("READONLY");
  }

  @Test
  void aMessageReachesEveryShardOnce() {
    List<ServerConnection> subscribers =
        List.of(cluster.connect(replica), clusterPort(second), proxy.connect());
    subscribers.forEach(subscriber -> subscriber.call("SUBSCRIBE", "news"));
    List<Runnable> publishers =
        List.of(
            () -> cluster.connect(first).call("PUBLISH", "news", 0),
            () -> clusterPort(replica).call("PUBLISH", "news", 1),
            () -> proxy.connect().call("EVAL", "redis.call('publish', 'news', 2)", 1, "a"),
            () -> cluster.connect(second).call("PUBLISH", "news", 3));
    for (int i = 0; i < publishers.size(); i++) {
      publishers.get(i).run();
      for (ServerConnection subscriber : subscribers) {
        assertThat(subscriber.read()).isEqualTo(Resp.command("message", "news", i));
      }
    }
  }

  @Test
  void waitersAndWatchersFollowTheirSlot() {
    int slot = Slots.of("b");
    List<ServerConnection> waiters = List.of(cluster.connect(first), proxy.connect());
    waiters.forEach(waiter -> waiter.send("BLPOP", "b", 0));
    until(
        () ->
            first.engine().sessions().all().stream().filter(s -> s.current.isSleeping()).count()
                == 2);
    List<ServerConnection> watchers = List.of(plain(false), plain(true), cluster.connect(second));
    watchers.forEach(watcher -> watcher.call("WATCH", "{b}w"));
    ServerConnection subscriber = proxy.connect();
    subscriber.call("SSUBSCRIBE", "b");

    move("main", "second", slot, slot);
    ServerConnection client = cluster.connect(second);
    client.call("RPUSH", "b", "job", "job");
    assertThat(waiters).allMatch(waiter -> waiter.read().equals(Resp.command("b", "job")));
    assertThat(watchers).allMatch(watcher -> transact(watcher, List.of("SET", "{b}w", 1)).isNil());
    until(() -> client.call("SPUBLISH", "b", "hello").asLong() == 1);
    assertThat(subscriber.read()).isEqualTo(Resp.command("smessage", "b", "hello"));
    move("second", "main", slot, slot);
  }

  @Test
  void pipelinesKeepTheirOrderWhileSlotsMoveToAndFro() {
    CompletableFuture<Void> moves =
        CompletableFuture.runAsync(
            () -> {
              for (int i = 0; i < 2; i++) {
                move("main", "second", 0, 4000);
                move("second", "main", 0, 4000);
              }
            });
    List<ServerConnection> clients = List.of(plain(false), plain(true), cluster.connect(second));
    for (int count = 0; !moves.isDone(); count += 100) {
      for (int c = 0; c < clients.size(); c++) {
        for (int i = 0; i < 100; i++) {
          clients.get(c).send("INCR", "{b}" + c);
          clients.get(c).send("MGET", "{b}" + c, "a");
        }
      }
      for (ServerConnection client : clients) {
        for (int i = 1; i <= 100; i++) {
          assertThat(client.read().asLong()).isEqualTo(count + i);
          assertThat(client.read().asList().getFirst().asText()).isEqualTo("" + (count + i));
        }
      }
    }
    moves.join();
  }

  @Test
  void theClusterPortRedirects() {
    String toFirst = "MOVED 3300 127.0.0.1:" + first.clusterPort();
    ServerConnection client = clusterPort(replica);
    assertThat(client.tryCall("GET", "b")).isEqualTo(new Resp.Err(toFirst));
    client.call("READONLY");
    assertThat(client.call("GET", "b").isNil()).isTrue();
    assertThat(client.tryCall("SET", "b", 1)).isEqualTo(new Resp.Err(toFirst));
    assertThat(client.tryCall("SSUBSCRIBE", "a").toString()).contains(":" + second.clusterPort());
    ServerConnection owner = clusterPort(first);
    assertThat(owner.tryCall("MGET", "b", "c").toString()).contains(CROSS_SLOT);
    assertThat(transact(owner, List.of("SET", "b", 1), List.of("SET", "c", 1)).toString())
        .contains(CROSS_SLOT);
    assertThat(transact(owner, List.of("SET", "a", 1)).toString()).contains("EXECABORT");
    assertThat(owner.tryCall("SELECT", 1).toString()).contains("not allowed in cluster mode");
  }

  @Test
  void theClusterPortDescribesTheCluster() {
    ServerConnection client = clusterPort(first);
    client.call("MSET", "{b}1", 1, "{b}2", 2);
    assertThat(client.call("CLUSTER", "KEYSLOT", "{b}1").asLong()).isEqualTo(3300);
    assertThat(client.call("CLUSTER", "COUNTKEYSINSLOT", 3300).asLong()).isEqualTo(2);
    assertThat(client.call("CLUSTER", "GETKEYSINSLOT", 3300, 1).asList()).hasSize(1);
    assertThat(client.call("CLUSTER", "SHARDS").asList()).hasSize(2);
    assertThat(client.call("CLUSTER", "INFO").asText()).contains("state:ok", "known_nodes:3");
    String id = client.call("CLUSTER", "MYID").asText();
    assertThat(client.call("CLUSTER", "NODES").asText())
        .containsPattern(
            id + " 127.0.0.1:" + first.clusterPort() + "@\\d+ myself,master - .* 0-8191\n")
        .contains(" slave " + id);
    assertThat(client.call("INFO").asText())
        .contains("cluster_enabled:1", "port=" + replica.clusterPort());
    assertThat(plain(false).call("INFO").asText()).contains("cluster_enabled:0");
    assertThat(plain(false).tryCall("CLUSTER", "SLOTS").toString()).contains("disabled");
  }

  @ParameterizedTest
  @ValueSource(strings = {"REPLICAS", "SLAVES"})
  void theClusterPortListsAMastersReplicas(String word) {
    ServerConnection client = clusterPort(second);
    String master = clusterPort(first).call("CLUSTER", "MYID").asText();
    String follower = clusterPort(replica).call("CLUSTER", "MYID").asText();

    assertThat(client.call("CLUSTER", word, master).asList())
        .map(Resp::asText)
        .singleElement()
        .asString()
        .matches(follower + " \\S+ slave " + master + " 0 0 \\d+ connected");
    assertThat(client.tryCall("CLUSTER", word, follower).toString()).contains("not a master");
    assertThat(client.tryCall("CLUSTER", word, "no\r\nbody").toString()).contains("Unknown node");
    assertThat(client.call("CLUSTER", "MYSHARDID").asText()).isEqualTo("second");
  }

  private static ServerConnection plain(boolean viaProxy) {
    return viaProxy ? proxy.connect() : cluster.connect(first);
  }

  private static ServerConnection clusterPort(Node node) {
    return cluster.connect(node.clusterPort());
  }

  private static void move(String source, String target, int from, int to) {
    cluster.move(source, target, from, to);
    proxy.catchUp();
  }

  private static List<String> fill(ServerConnection client) {
    List<String> keys = IntStream.range(0, 300).mapToObj(i -> "key" + i).toList();
    client.pipeline(keys.stream().map(key -> List.of("SET", key, 1)).toList());
    return keys;
  }

  private static Set<String> scan(ServerConnection client, Runnable betweenSteps) {
    Set<String> found = new HashSet<>();
    String cursor = "0";
    do {
      List<Resp> step = client.call("SCAN", cursor).asList();
      step.getLast().asList().forEach(key -> found.add(key.asText()));
      cursor = step.getFirst().asText();
      betweenSteps.run();
    } while (!cursor.equals("0"));
    return found;
  }

  private static Resp transact(ServerConnection client, List<?>... commands) {
    List<List<?>> all = new ArrayList<>(List.of(commands));
    all.addFirst(List.of("MULTI"));
    all.add(List.of("EXEC"));
    return client.pipeline(all).getLast();
  }
}

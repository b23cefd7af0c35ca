package io.holdfast.node.client;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.holdfast.client.Codec;
import io.holdfast.client.Command;
import io.holdfast.client.HoldfastClient;
import io.holdfast.client.ServerConnection;
import io.holdfast.client.ServerException;
import io.holdfast.node.Node;
import io.holdfast.node.NodeConfig;
import io.holdfast.node.TestNode;
import io.holdfast.node.TestShard;
import io.holdfast.protocol.Credentials;
import io.holdfast.sentinel.commands.OperatorProof;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Supplier;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

/** The Java client's near cache, against real nodes. */
class NearCacheTest {
  @RegisterExtension final TestNode node = new TestNode();

  private HoldfastClient<String> near;
  private ServerConnection writer;

  @BeforeEach
  void connect() {
    near = Clients.connect("127.0.0.1:" + node.port()).withNearCache(1 << 20);
    writer = node.connect();
  }

  @AfterEach
  void close() {
    near.close();
  }

  /** Repeats a read until it is a hit, and returns what that gave. */
  private <T> T hit(Supplier<T> read) {
    long deadline = System.nanoTime() + Duration.ofSeconds(30).toNanos();
    while (true) {
      var before = near.nearCacheStats();
      T result = read.get();
      var after = near.nearCacheStats();
      if (after.hits() > before.hits() && after.misses() == before.misses()) {
        return result;
      }
      assertThat(System.nanoTime() - deadline).as("no hit in time").isNegative();
    }
  }

  @Test
  void eachKindOfReadHitsAndFollowsTheNextWrite() {
    for (int n = 1; n <= 3; n++) {
      String text = Integer.toString(n);
      writer.call("SET", "string", n);
      assertThat(near.get("string")).isEqualTo(text);
      assertThat(hit(() -> near.get("string"))).isEqualTo(text);
      assertThat(hit(() -> near.async().get("string").join())).isEqualTo(text);
      assertThat(hit(() -> near.mget("string", "none"))).containsExactly(text, null);
      writer.call("HSET", "hash", "f", n);
      assertThat(hit(() -> near.hget("hash", "f"))).isEqualTo(text);
      assertThat(hit(() -> near.hgetAll("hash"))).isEqualTo(Map.of("f", text));
      writer.call("SADD", "set", n);
      assertThat(hit(() -> near.smembers("set"))).hasSize(n);
      writer.call("ZADD", "zset", n, "m");
      assertThat(hit(() -> near.zscore("zset", "m"))).isEqualTo(n);
    }
    assertThat(near.nearCacheStats().invalidations()).isEqualTo(8);
    assertThatThrownBy(() -> near.get("hash")).isInstanceOf(ServerException.class);
    assertThat(near.mget("hash", "string")).containsExactly(null, "3");

    writer.call("FLUSHALL");
    assertThat(near.smembers("set")).isEqualTo(Set.of());
    assertThat(hit(() -> near.getOrLoad("string", Duration.ofMinutes(1), _ -> "loaded")))
        .isEqualTo("loaded");
  }

  @Test
  void whatACallerDoesToAValueStaysOutOfTheCache() {
    var bytes = near.withCodec(Codec.BYTES);
    writer.call("SET", "string", "a");
    writer.call("HSET", "hash", "f", "a");
    hit(() -> bytes.get("string")[0]++);
    hit(() -> bytes.hget("hash", "f")[0]++);
    assertThat(List.of(near.get("string"), near.hget("hash", "f"))).containsOnly("a");
  }

  @Test
  void aKeyWithTwoSpellingsIsInvalidatedUnderBoth() {
    String escaped = "\uDCC3\uDCA9";
    hit(() -> near.get(escaped));
    writer.call("SET", "é", "new");
    assertThat(near.get(escaped)).isEqualTo("new");
  }

  @Test
  void aReadQueuesBehindItsThreadsUnansweredWrite() {
    for (int n = 0; n < 50; n++) {
      hit(() -> near.get("k"));
      var _ =
          n % 2 == 0
              ? near.async().set("k", "" + n)
              : near.async().mset(Map.of("j", "", "k", "" + n));
      assertThat(near.async().get("k").join()).isEqualTo("" + n);
    }
  }

  @Test
  void theCacheKeepsToItsSize() {
    hit(() -> near.get("first"));
    for (int n = 0; n < 100; n++) {
      writer.call("SET", n, new byte[50_000]);
      assertThat(near.get("" + n)).hasSize(50_000);
    }
    assertThat(near.nearCacheStats().bytes()).isBetween(500_000L, 1L << 20);
  }

  @Test
  void expiryTravelsWithTheValue() {
    hit(() -> near.get("warm"));
    writer.call("SET", "k", "old", "PX", 40);
    near.get("k");
    whileFrozen("k", () -> Thread.sleep(41));

    hit(() -> near.get("warm"));
    writer.call("HSETEX", "hash", "PX", 40, "FIELDS", 1, "f", "old");
    writer.call("HSET", "hash", "lasting", "");
    near.hget("hash", "f");
    whileFrozen(() -> near.async().hget("hash", "f"), () -> Thread.sleep(41));
  }

  @Test
  void aFrozenClientShowsNothingOldAfterAWriteOrARestart(@TempDir Path dir) throws Exception {
    cache("k");
    assertThat(whileFrozen("k", () -> writer.call("SET", "k", "new"))).isEqualTo("new");

    near.close();
    List<Node> runs = new ArrayList<>(List.of(Node.start(NodeConfig.in(dir).build())));
    int port = runs.getFirst().port();
    try {
      near = Clients.connect("127.0.0.1:" + port).withNearCache(1 << 20);
      cache("k");
      whileFrozen(
          "k",
          () -> {
            runs.getFirst().close();
            runs.add(Node.start(NodeConfig.in(dir).port(port).build()));
            try (var again = ServerConnection.open("127.0.0.1", port)) {
              again.call("SET", "k", "new");
            }
          });
    } finally {
      runs.getLast().close();
    }
  }

  @Test
  void nothingOldIsShownThroughHandoversAndSlotMoves(@TempDir Path dir) throws Exception {
    String key = "foo"; // In slot 12182.
    near.close();
    try (var cluster = new TestShard(dir)) {
      cluster.add("first");
      Node second = cluster.add("second");
      Node third = cluster.addTo("other", "third");
      near = Clients.connect(cluster).withNearCache(1 << 20);
      cache(key);
      ServerConnection operator = cluster.connectToSentinel();
      OperatorProof.present(operator, Credentials.NONE);
      ServerConnection successor = cluster.connect(second);
      whileFrozen(
          key,
          () -> {
            operator.call("SENTINEL", "FAILOVER", "main");
            while (!successor.tryCall("SET", key, "new").toString().contains("OK")) {
              Thread.sleep(2);
            }
          });
      cache(key);
      whileFrozen(
          key,
          () -> {
            cluster.move("main", "other", 12_182, 12_182);
            cluster.connect(third).call("SET", key, "new");
          });
      assertNoReaderFallsBehind(cluster, key);
      near.close();
    }
  }

  private void assertNoReaderFallsBehind(TestShard cluster, String key) throws Exception {
    AtomicLong acknowledged = new AtomicLong();
    try (var other = Clients.connect(cluster);
        var threads = Executors.newCachedThreadPool()) {
      other.set(key, "0");
      Future<?> moves = threads.submit(() -> cluster.move("other", "main", 12_182, 12_182));
      Future<?> writes =
          threads.submit(
              () -> {
                while (!moves.isDone() || acknowledged.get() < 200) {
                  acknowledged.set(other.incr(key));
                }
              });
      while (!writes.isDone()) {
        long least = acknowledged.get();
        assertThat(Long.parseLong(near.get(key))).isGreaterThanOrEqualTo(least);
      }
      moves.get();
      writes.get();
    }
  }

  private void cache(String key) {
    near.set(key, "old");
    assertThat(hit(() -> near.get(key))).isEqualTo("old");
  }

  private interface Step {
    void run() throws Exception;
  }

  private String whileFrozen(String key, Step step) {
    return whileFrozen(() -> near.async().get(key), step);
  }

  /**
   * Takes a step while the client's I/O thread is stuck, so that it hears of nothing. A read begun
   * after the step must not be "old". Returns what it was.
   */
  private String whileFrozen(Supplier<CompletableFuture<String>> begin, Step step) {
    CompletableFuture<Void> frozen = new CompletableFuture<>();
    CompletableFuture<Void> thaw = new CompletableFuture<>();
    var _ =
        near.async()
            .run(
                Command.read("PING"),
                _ -> {
                  frozen.complete(null);
                  return thaw.join();
                });
    frozen.join();
    CompletableFuture<String> read;
    try {
      step.run();
      read = begin.get();
    } catch (Exception e) {
      throw new AssertionError(e);
    } finally {
      thaw.complete(null);
    }
    assertThat(read.join()).isNotEqualTo("old");
    return read.join();
  }
}

package io.holdfast.chaos.sharding;

import static io.holdfast.chaos.clients.StockClient.valkey;
import static io.holdfast.chaos.rig.LocalCluster.patiently;
import static org.assertj.core.api.Assertions.assertThat;

import io.holdfast.chaos.clients.StockClient;
import io.holdfast.chaos.clients.Traffic;
import io.holdfast.chaos.rig.LocalCluster;
import io.holdfast.client.ServerConnection;
import io.holdfast.protocol.Address;
import io.holdfast.protocol.Ports;
import io.holdfast.protocol.cluster.NodeInfo;
import io.holdfast.protocol.resp.Resp;
import io.holdfast.sentinel.commands.OperatorProof;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;
import org.junit.jupiter.api.io.TempDir;

/** Redis Cluster's clients, and a plain one at a proxy, all at work on one cluster throughout. */
@Tag("peer")
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class StockClientsTest {
  @TempDir static Path home;
  private static LocalCluster cluster;
  private static Address proxy;
  private static Address seed;
  private static final List<Traffic> TRAFFIC = new ArrayList<>();

  @BeforeAll
  static void start() throws IOException, InterruptedException {
    cluster = new LocalCluster(home, 1);
    cluster.addNode("main");
    cluster.addNode("main");
    cluster.awaitWhole();
    cluster.addNode("second");
    cluster.addNode("second");
    cluster.awaitWhole();
    Address second = cluster.master("second");
    seed = new Address(second.host(), second.port() + 1000);
    proxy = new Address(second.host(), Ports.free());
    cluster.spawn(List.of("proxy", "--port", proxy.port(), "--threads", 1));
    // valkey-benchmark follows slots only between the masters that it knew at its start.
    try (ServerConnection sentinel = cluster.open(cluster.sentinels().getFirst())) {
      OperatorProof.present(sentinel, LocalCluster.CREDENTIALS);
      sentinel.call("HOLDFAST", "MOVE", "main", "second", 16_000, 16_383);
    }
    patiently().until(() -> valkey("cli", seed, "CLUSTER", "NODES").contains("16000-16383"));
    patiently().until(() -> valkey("cli", proxy, "DBSIZE").equals("0"));
    TRAFFIC.add(new Traffic(StockClient.plainJedis(proxy)));
    TRAFFIC.add(new Traffic(StockClient.jedis(seed)));
    TRAFFIC.add(new Traffic(StockClient.lettuce(seed)));
    TRAFFIC.add(new Traffic(StockClient.redisson(seed)));
    TRAFFIC.add(new Traffic(StockClient.redisPy("cluster", List.of(seed))));
    TRAFFIC.add(new Traffic(StockClient.ioredis("cluster", List.of(seed))));
    TRAFFIC.add(new Traffic(StockClient.valkeyCli(seed)));
    Traffic.awaitProgress(TRAFFIC);
  }

  @AfterAll
  static void stop() {
    try {
      stopTraffic();
    } finally {
      cluster.close();
    }
  }

  @Test
  @Order(1)
  void aRebalanceFailsNoCommand() throws InterruptedException {
    CompletableFuture<Boolean> rebalanced = new CompletableFuture<>();
    CompletableFuture<Void> load =
        CompletableFuture.runAsync(
            () -> {
              while (!rebalanced.isDone()) {
                benchmark();
              }
            });
    LocalCluster.Outcome outcome = cluster.run("rebalance");
    rebalanced.complete(true);
    outcome.success();
    load.join();
    Traffic.awaitProgress(TRAFFIC);
    TRAFFIC.forEach(each -> assertThat(each.failures).as(each.client.name()).isEmpty());
    assertAllIsWell();
  }

  @Test
  @Order(2)
  void everyClientOutlivesACrashedMaster() throws InterruptedException {
    Address master = cluster.master("main");
    cluster.server(master).kill();
    Traffic.awaitProgress(TRAFFIC);
    assertThat(TRAFFIC.getFirst().failures).as("through the proxy").isEmpty();
    assertAllIsWell();
    benchmark();
    cluster.server(master).start();
    cluster.awaitWhole();
  }

  @Test
  @Order(3)
  void theProxyHidesAFrozenMasterAndRepeatsNoWrite() throws IOException, InterruptedException {
    try (ServerConnection client = cluster.open(proxy)) {
      assertThat(client.call("INCR", "b").asLong()).isEqualTo(1);
      Address master = cluster.master("main");
      for (int i = 0; i < 1000; i++) {
        client.send("INCR", "b");
        if (i == 500) {
          cluster.server(master).signal("STOP");
        }
      }
      for (int count = 2; count <= 1001; count++) {
        assertThat(client.read().asLong()).isEqualTo(count);
      }
      cluster.server(master).signal("CONT");
      cluster.awaitWhole();
      assertThat(client.call("INCR", "b").asLong()).isEqualTo(1002);
    }
    assertThat(TRAFFIC.getFirst().failures).as("through the proxy").isEmpty();
    Traffic.awaitProgress(TRAFFIC);
    assertAllIsWell();
  }

  @Test
  @Order(4)
  void aDeadShardTakesOnlyItsOwnSlotsDown() throws InterruptedException {
    stopTraffic(); // Stock clients are slow to let go of dead nodes.
    for (NodeInfo node : cluster.status().map().shard("second").orElseThrow().nodes()) {
      cluster.server(node.address()).kill();
    }
    try (ServerConnection client = cluster.open(proxy)) {
      List<Resp> replies =
          client.pipeline(
              List.of(List.of("SET", "a", 1), List.of("INCR", "b"), List.of("PUBLISH", "c", 1)));
      assertThat(replies.getFirst().toString()).contains("MASTERDOWN", "second");
      assertThat(replies.subList(1, 3)).allMatch(Resp.Int.class::isInstance);
    }
  }

  private static void stopTraffic() {
    TRAFFIC.forEach(Traffic::close);
    TRAFFIC.clear();
  }

  private static void benchmark() {
    assertThat(valkey("benchmark", seed, "--cluster", "-t", "set,get", "-n", 2000, "-c", 4, "-q"))
        .contains("SET: ", "GET: ");
  }

  private static void assertAllIsWell() {
    assertThat(valkey("cli", seed, "--cluster", "check", seed))
        .contains("All nodes agree about slots configuration", "All 16384 slots covered");
    try (ServerConnection reader = cluster.open(proxy)) {
      for (Traffic each : TRAFFIC) {
        assertThat(each.wrongReads).as(each.client.name()).isEmpty();
        Map<String, String> written = Map.copyOf(each.acknowledged);
        List<String> keys = List.copyOf(written.keySet());
        List<Object> mget = new ArrayList<>(keys);
        mget.addFirst("MGET");
        assertThat(reader.call(mget.toArray()).asList())
            .as(each.client.name())
            .isEqualTo(keys.stream().map(key -> Resp.bulk(written.get(key))).toList());
      }
    }
  }
}

package io.holdfast.chaos.faults;

import static io.holdfast.chaos.rig.LocalCluster.patiently;
import static org.assertj.core.api.Assertions.assertThat;

import io.holdfast.chaos.load.Registers;
import io.holdfast.chaos.rig.LocalCluster;
import io.holdfast.chaos.rig.Program;
import io.holdfast.client.ServerConnection;
import io.holdfast.client.ServerException;
import io.holdfast.protocol.Address;
import io.holdfast.protocol.Json;
import io.holdfast.protocol.cluster.ClusterMap;
import io.holdfast.protocol.cluster.Move;
import io.holdfast.protocol.cluster.NodeInfo;
import io.holdfast.protocol.cluster.Shard;
import io.holdfast.protocol.cluster.SlotRange;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/**
 * Moves slots between two shards of real processes, killing one party to each move. Clients work on
 * every node's cluster port throughout, so whichever node believes it has a slot gets to answer.
 */
@Tag("slow")
class ReshardingTest {
  static final String OTHER = "other";
  private static final int BALLAST_KEYS = 300;

  private final Registers registers = new Registers();
  private final ExecutorService threads = Executors.newCachedThreadPool();
  private final List<Future<?>> clients = new ArrayList<>();
  private volatile boolean running = true;
  private LocalCluster cluster;

  @BeforeEach
  void start() throws Exception {
    cluster = new LocalCluster(Testbed.newHome(), 3);
    cluster.addNode("main");
    cluster.addNode("main");
    patiently().until(() -> cluster.master("main") != null);
    cluster.addNode(OTHER);
    cluster.addNode(OTHER);
    cluster.awaitWhole();
    try (ServerConnection master = cluster.open(cluster.master("main"))) {
      for (int i = 0; i < BALLAST_KEYS; i++) {
        master.call("SETRANGE", "ballast:" + i, 100_000, i);
      }
    }
    for (Shard shard : cluster.status().map().shards().values()) {
      for (NodeInfo node : shard.nodes()) {
        for (int i = 0; i < 2; i++) {
          clients.add(threads.submit(() -> work(node.address().withPort(node.clusterPort()))));
        }
      }
    }
  }

  @AfterEach
  void stop() {
    running = false;
    threads.shutdownNow();
    cluster.close();
  }

  @Test
  void aMoveEndsUnaidedWhoeverDiesAndEveryHistoryIsLinearizable() throws Exception {
    assertThat(cluster.run("rebalance", "--dry-run").success()).contains("8,192", "CROSSSLOT");
    assertThat(slots(OTHER)).isZero();

    assertThat(runKilling(cluster.master("main"), Move.Phase.COPYING, "rebalance"))
        .contains("Moved 8,192 slots");
    runKilling(cluster.master("main"), Move.Phase.SWITCHING, "drain", OTHER);
    assertThat(slots(OTHER)).isZero();
    runKilling(cluster.leader(), Move.Phase.SWITCHING, "rebalance");
    assertThat(cluster.run("status").success()).contains("balanced", "8192-16383");

    try (ServerConnection maps = subscribe()) {
      Program command = cluster.spawn(List.of("drain", "main"));
      awaitPhase(maps, Move.Phase.COPYING);
      command.kill();
    }
    patiently().until(() -> slots("main") == 0);

    judge();
    Shard drained = cluster.status().map().shard("main").orElseThrow();
    drained.nodes().forEach(node -> cluster.server(node.address()).kill());
    cluster.run("forget", "main", "--yes").success();
    assertThat(cluster.status().map().shards()).containsOnlyKeys(OTHER);
  }

  private void judge() throws Exception {
    running = false;
    for (Future<?> client : clients) {
      client.get();
    }
    try (ServerConnection master = cluster.open(cluster.master(OTHER))) {
      registers.readAll(master);
      for (int i = 0; i < BALLAST_KEYS; i++) {
        assertThat(master.call("GETRANGE", "ballast:" + i, 100_000, -1).asText()).isEqualTo("" + i);
      }
    }
    assertThat(registers.violations()).isEmpty();
    assertThat(registers.operations()).hasSizeGreaterThan(1000);
    cluster.run("verify").success();
  }

  /** Runs a verb to its end, though a server dies as the move reaches a phase; then mends. */
  private String runKilling(Address victim, Move.Phase phase, Object... verb) throws Exception {
    Future<LocalCluster.Outcome> outcome;
    try (ServerConnection maps = subscribe()) {
      outcome = threads.submit(() -> cluster.run(verb));
      awaitPhase(maps, phase);
      cluster.server(victim).kill();
    }
    String output = outcome.get().success();
    cluster.server(victim).start();
    cluster.awaitWhole();
    return output;
  }

  private ServerConnection subscribe() throws InterruptedException {
    ServerConnection maps = cluster.open(cluster.leader());
    maps.call("SUBSCRIBE", "holdfast:map");
    return maps;
  }

  static void awaitPhase(ServerConnection maps, Move.Phase phase) {
    Move move;
    do {
      ClusterMap map = Json.read(maps.read().asList().getLast().asBytes(), ClusterMap.class);
      move = map.shard(OTHER).orElseThrow().move();
    } while (move == null || move.phase().compareTo(phase) < 0);
  }

  private int slots(String shard) throws InterruptedException {
    return SlotRange.count(cluster.status().map().shard(shard).orElseThrow().slots());
  }

  private Void work(Address node) throws InterruptedException {
    for (; running; Thread.sleep(20)) {
      try (ServerConnection connection = cluster.open(node)) {
        for (; running; Thread.sleep(4)) {
          try {
            registers.runOne(connection);
          } catch (ServerException _) {
            // MOVED, mostly. The history holds the node to its claim that nothing ran.
          }
        }
      } catch (UncheckedIOException _) {
        // The node was killed, or deposed.
      }
    }
    return null;
  }
}

package io.holdfast.benchmarks.sections;

import static io.holdfast.benchmarks.measure.Traffic.CONNECTIONS;
import static io.holdfast.benchmarks.measure.Traffic.GET;
import static io.holdfast.benchmarks.measure.Traffic.SET;
import static io.holdfast.benchmarks.measure.Traffic.VALUE_BYTES;
import static io.holdfast.benchmarks.peers.Product.VALKEY;

import io.holdfast.benchmarks.measure.Bench;
import io.holdfast.benchmarks.measure.Race;
import io.holdfast.benchmarks.measure.Traffic;
import io.holdfast.benchmarks.measure.Turns;
import io.holdfast.benchmarks.peers.Cores;
import io.holdfast.benchmarks.peers.Product;
import io.holdfast.benchmarks.peers.ReplicaSet;
import io.holdfast.benchmarks.peers.Rig;
import io.holdfast.benchmarks.peers.Server;
import io.holdfast.benchmarks.report.Figure;
import io.holdfast.benchmarks.report.Table;
import io.holdfast.ops.bench.Load;
import io.holdfast.ops.bench.Requests;
import io.holdfast.protocol.cluster.Durability;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/** Servers as they are run: with a log on disk, and with two replicas. */
final class Deployed {
  private static final int KEYS = 3_000_000;
  private static final int REPLICAS = 2;
  private static final int STEADY_RATE = 50_000;
  private static final int FIRST_SECONDS = 3;
  private static final Duration WARM_AFTER = Duration.ofSeconds(15);

  /** Long enough for a turn to take its share of the snapshots and rewrites. */
  private static final int ROUNDS_PER_TURN = 5;

  private Deployed() {}

  static void durable(Bench bench) throws IOException, InterruptedException {
    int keys = bench.scaled(KEYS);
    List<Server> logging = start(bench, Durability.LOG);
    Race race = race(bench, logging, "Under `log`");
    race.givenKeys(keys);
    for (int pipeline : List.of(1, 16, 64)) {
      race.row("GET, pipeline " + pipeline, Traffic.of(keys, pipeline, GET));
    }
    sets(race, keys, 2.5);
    String saving = "While a snapshot is taken under steady writes";
    if (bench.wants(saving)) {
      List<Figure> waits = new ArrayList<>();
      for (Server server : logging) {
        waits.add(longestWaitWhileSaving(server, keys));
      }
      bench
          .table("Longest wait, ms", Table.Better.LESS, Server.names(logging))
          .add(saving, 1, waits);
    }
    bench.rig().stopAll();
    race = race(bench, start(bench, Durability.FLUSH), "Under `flush`");
    race.givenKeys(keys);
    sets(race, keys, 2);
  }

  /** Holdfast's replies wait for the replicas. Valkey's do not, unless the row says WAIT. */
  static void replicated(Bench bench) throws IOException, InterruptedException {
    int keys = bench.scaled(KEYS / 3);
    List<Server> masters = new ArrayList<>();
    for (Product product : bench.products(VALKEY)) {
      masters.add(shard(bench, product, Cores.SERVER, Cores.LOAD));
    }
    Race race = new Race(bench, masters);
    race.givenKeys(keys);
    race.turnsOf(bench.round().multipliedBy(ROUNDS_PER_TURN));
    race.afterEachTurn(master -> ReplicaSet.awaitReplicas(master, REPLICAS));
    race.row("GET, pipeline 64", Traffic.of(keys, 64, GET));
    sets(race, keys, 1);
    Requests waiting = Requests.of(Requests.below(keys), VALUE_BYTES, SET, "WAIT 2 0");
    for (int connections : List.of(1, 4, CONNECTIONS)) {
      race.row(
          "SET against SET and WAIT, %d connection%s"
              .formatted(connections, connections == 1 ? "" : "s"),
          Traffic.of(keys, 1, SET).over(connections).against(waiting).aimingAt(1.5));
    }
  }

  /** Valkey goes first, so that the load generator is warm when Holdfast's turn comes. */
  static void fresh(Bench bench) throws IOException, InterruptedException {
    Traffic traffic = Traffic.of(bench.scaled(100_000), 1, SET);
    List<Figure> first = new ArrayList<>();
    List<Figure> later = new ArrayList<>();
    for (Product product : bench.products(VALKEY).reversed()) {
      Server master = shard(bench, product, Cores.BOTH, Cores.BOTH);
      try (Load load = master.load(CONNECTIONS)) {
        Duration span = bench.scaled(Duration.ofSeconds(FIRST_SECONDS));
        first.addFirst(Race.thousands(master, load, traffic, span));
        Race.thousands(master, load, traffic, bench.scaled(WARM_AFTER).minus(span));
        later.addFirst(Race.thousands(master, load, traffic, span));
      }
      bench.rig().stopAll();
    }
    Table table = bench.table(Race.HEADING, Table.Better.MORE, bench.titles(VALKEY));
    table.add("The first %d seconds".formatted(FIRST_SECONDS), 0.5, first);
    table.add("After %d seconds".formatted(WARM_AFTER.toSeconds()), 1, later);
  }

  private static Race race(Bench bench, List<Server> servers, String level) {
    Race race = new Race(bench, servers, level + ": thousands a second (µs of CPU each)");
    race.turnsOf(bench.round().multipliedBy(ROUNDS_PER_TURN));
    race.afterEachTurn(Deployed::awaitSave);
    return race;
  }

  private static void sets(Race race, int keys, double pipelinedTarget)
      throws IOException, InterruptedException {
    for (int pipeline : List.of(1, 16, 64)) {
      race.row(
          "SET, pipeline " + pipeline,
          Traffic.of(keys, pipeline, SET).aimingAt(pipeline == 1 ? 1 : pipelinedTarget));
    }
  }

  private static List<Server> start(Bench bench, Durability level)
      throws IOException, InterruptedException {
    List<Server> servers = new ArrayList<>();
    for (Product product : bench.products(VALKEY)) {
      Server.Launch launch =
          (dir, port) -> Server.words(product.server(Rig.AMPLE, dir, port), product.at(level));
      servers.add(bench.rig().start(product.title(), Cores.SERVER, launch));
      servers.getLast().awaitServing();
    }
    return servers;
  }

  /** Returns the master. */
  private static Server shard(Bench bench, Product product, Cores masters, Cores replicas)
      throws IOException, InterruptedException {
    ReplicaSet set = new ReplicaSet(bench.rig(), product, Durability.LOG, masters);
    for (int i = 0; i < REPLICAS; i++) {
      set.sync(set.start(replicas));
    }
    return set.master();
  }

  private static Figure longestWaitWhileSaving(Server server, int keys)
      throws IOException, InterruptedException {
    Requests writes = Requests.of(Requests.below(keys), VALUE_BYTES, SET);
    try (Load load = server.load(CONNECTIONS)) {
      load.send(writes, 1, CONNECTIONS);
      Turns.Turn<Server> turn =
          _ -> {
            Load.Result result =
                Turns.beside(
                    load,
                    writes,
                    STEADY_RATE,
                    () -> {
                      Thread.sleep(100); // So that the load meets the start of it too.
                      server.connection().call(server.isHoldfast() ? "BGSAVE" : "BGREWRITEAOF");
                      awaitSave(server);
                      return null;
                    });
            return Figure.of(result.latency().getMaxValue() / 1e3);
          };
      return Turns.take(List.of(server), 3, turn).getFirst();
    }
  }

  private static void awaitSave(Server server) throws InterruptedException {
    server.await(
        "save",
        _ ->
            !server
                .connection()
                .call("INFO", "persistence")
                .asText()
                .matches("(?s).*(rdb_bgsave|aof_rewrite)_in_progress:1.*"));
  }
}

package io.holdfast.benchmarks.sections;

import static io.holdfast.benchmarks.measure.Traffic.CONNECTIONS;
import static io.holdfast.benchmarks.measure.Traffic.GET;
import static io.holdfast.benchmarks.measure.Traffic.SET;
import static io.holdfast.benchmarks.peers.Product.VALKEY;

import io.holdfast.benchmarks.measure.Bench;
import io.holdfast.benchmarks.measure.Race;
import io.holdfast.benchmarks.measure.Traffic;
import io.holdfast.benchmarks.measure.Turns;
import io.holdfast.benchmarks.peers.Cores;
import io.holdfast.benchmarks.peers.Product;
import io.holdfast.benchmarks.peers.ReplicaSet;
import io.holdfast.benchmarks.peers.Server;
import io.holdfast.benchmarks.report.Figure;
import io.holdfast.benchmarks.report.Table;
import io.holdfast.ops.bench.Load;
import io.holdfast.ops.bench.Requests;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/** Coming into service: how long it takes, and how a node serves while its JIT is cold. */
final class Starts {
  private static final int VALUE_BYTES = 256;
  private static final int ROUNDS = 3;
  private static final int SECONDS = 3;

  private final Bench bench;
  private final int keys;
  private final Traffic traffic;

  /** For each product, a figure for each second. */
  private final List<List<Figure>> firstSeconds = new ArrayList<>();

  private Starts(Bench bench) {
    this.bench = bench;
    keys = bench.scaled(3_000_000);
    traffic = Traffic.of(Requests.of(Requests.below(keys), VALUE_BYTES, GET, SET), 8);
  }

  static void restart(Bench bench) throws IOException, InterruptedException {
    Starts starts = new Starts(bench);
    List<Server> servers = bench.start(VALKEY);
    Table table = bench.table("Seconds", Table.Better.LESS, Server.names(servers));
    if (bench.wants("Start, empty")) {
      table.add("Start, empty", 1, Turns.take(servers, ROUNDS, server -> restart(server, 0)));
    }
    for (Server server : servers) {
      starts.fillAndWarm(server);
    }
    // Not filtered, since what follows needs it.
    table.add(
        "Snapshot of %,d keys".formatted(starts.keys),
        1,
        Turns.take(servers, ROUNDS, Starts::save));
    String loading = "Start from that snapshot";
    if (bench.wants(loading)) {
      table.add(loading, 1, Turns.take(servers, ROUNDS, server -> restart(server, starts.keys)));
    }
    for (Server server : servers) {
      restart(server, starts.keys);
      starts.measureFirstSeconds(server);
    }
    starts.report("a start");
  }

  /** The replica has applied its master's writes, but has never served a client. */
  static void promotion(Bench bench) throws IOException, InterruptedException {
    Starts starts = new Starts(bench);
    for (Product product : bench.products(VALKEY)) {
      ReplicaSet set = new ReplicaSet(bench.rig(), product);
      Server replica = set.start(Cores.LOAD);
      set.sync(replica);
      starts.fillAndWarm(set.master());
      ReplicaSet.awaitReplicas(set.master(), 1);
      set.promote(replica);
      starts.measureFirstSeconds(replica);
      bench.rig().stopAll();
    }
    starts.report("a promotion");
  }

  /** The load generator must be warm too, so that only the next server's JVM is cold. */
  private void fillAndWarm(Server server) throws IOException, InterruptedException {
    server.fill(SET, VALUE_BYTES, 0, keys);
    try (Load load = server.load(CONNECTIONS)) {
      Turns.warmUp(bench, server, each -> Race.thousands(each, load, traffic, bench.round()));
    }
  }

  private void measureFirstSeconds(Server server) throws IOException {
    List<Figure> figures = new ArrayList<>();
    try (Load load = server.load(CONNECTIONS)) {
      for (int second = 0; second < SECONDS; second++) {
        figures.add(Race.thousands(server, load, traffic, bench.scaled(Duration.ofSeconds(1))));
      }
    }
    firstSeconds.add(figures);
  }

  private void report(String event) {
    String heading = "Thousands of pairs a second (µs of CPU each)";
    Table table = bench.table(heading, Table.Better.MORE, bench.titles(VALKEY));
    for (int second = 0; second < SECONDS; second++) {
      int index = second;
      table.add(
          "Second %d after %s".formatted(second + 1, event),
          1,
          firstSeconds.stream().map(figures -> figures.get(index)).toList());
    }
  }

  private static Figure save(Server server) {
    long start = System.nanoTime();
    server.connection().call("SAVE");
    return Figure.secondsSince(start);
  }

  /** From the start of the process until it serves. */
  static Figure restart(Server server, int keys) throws IOException, InterruptedException {
    server.crash();
    long start = System.nanoTime();
    server.restart();
    server.awaitServing();
    Figure seconds = Figure.secondsSince(start);
    server.requireKeys(keys);
    return seconds;
  }
}

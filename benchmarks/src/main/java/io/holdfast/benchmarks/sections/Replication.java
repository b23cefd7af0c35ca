package io.holdfast.benchmarks.sections;

import static io.holdfast.benchmarks.measure.Traffic.CONNECTIONS;
import static io.holdfast.benchmarks.measure.Traffic.SET;
import static io.holdfast.benchmarks.peers.Product.VALKEY;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.holdfast.benchmarks.measure.Bench;
import io.holdfast.benchmarks.measure.Traffic;
import io.holdfast.benchmarks.measure.Turns;
import io.holdfast.benchmarks.peers.Cores;
import io.holdfast.benchmarks.peers.Migration;
import io.holdfast.benchmarks.peers.Product;
import io.holdfast.benchmarks.peers.ReplicaSet;
import io.holdfast.benchmarks.peers.Server;
import io.holdfast.benchmarks.report.Figure;
import io.holdfast.benchmarks.report.Table;
import io.holdfast.ops.bench.Load;
import io.holdfast.ops.bench.Requests;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.PrintStream;
import java.util.ArrayList;
import java.util.List;

/** Data on its way to another node: all of it at once, or some slots. */
final class Replication {
  private static final int SYNC_VALUE_BYTES = 256;
  private static final int SYNCS = 3;

  private Replication() {}

  static void fullSync(Bench bench) throws IOException, InterruptedException {
    int keys = bench.scaled(3_000_000);
    List<ReplicaSet> sets = start(bench);
    for (ReplicaSet set : sets) {
      set.master().fill(SET, SYNC_VALUE_BYTES, 0, keys);
    }
    String idle = "Full sync of %,d keys".formatted(keys);
    if (bench.wants(idle)) {
      bench
          .table("Seconds", Table.Better.LESS, bench.titles(VALKEY))
          .add(idle, 2, Turns.take(sets, SYNCS, set -> seconds(set, keys)));
    }
    String loaded = "SET during a full sync";
    if (bench.wants(loaded)) {
      Traffic traffic = Traffic.of(Requests.of(Requests.below(keys), SYNC_VALUE_BYTES, SET), 1);
      double rate = Latency.halfOfPeak(bench, sets.getLast().master(), traffic);
      Latency.halfOfPeak(bench, sets.getFirst().master(), traffic); // Warms it.
      bench
          .table(Latency.HEADING, Table.Better.LESS, bench.titles(VALKEY))
          .add(
              Latency.at(loaded, rate),
              2,
              Turns.take(sets, 1, set -> tail(set, traffic.ours(), rate)));
    }
  }

  static void migration(Bench bench) throws IOException, InterruptedException {
    PrintStream console = System.out;
    ByteArrayOutputStream printed = new ByteArrayOutputStream();
    System.setOut(new PrintStream(printed, true, UTF_8));
    try {
      Migration.main(new String[0]);
    } finally {
      System.setOut(console);
    }
    bench.add(printed.toString(UTF_8).strip());
  }

  private static List<ReplicaSet> start(Bench bench) throws IOException, InterruptedException {
    List<ReplicaSet> sets = new ArrayList<>();
    for (Product product : bench.products(VALKEY)) {
      sets.add(new ReplicaSet(bench.rig(), product));
    }
    return sets;
  }

  private static Figure seconds(ReplicaSet set, int keys) throws IOException, InterruptedException {
    Server replica = set.start(Cores.LOAD);
    long start = System.nanoTime();
    set.sync(replica);
    Figure seconds = Figure.secondsSince(start);
    replica.requireKeys(keys);
    set.drop(replica);
    return seconds;
  }

  /** The replica gets only the time that the load leaves, or it would delay the load itself. */
  private static Figure tail(ReplicaSet set, Requests requests, double rate)
      throws IOException, InterruptedException {
    try (Load load = set.master().load(CONNECTIONS)) {
      load.send(requests, 1, CONNECTIONS);
      Server replica = set.start(Cores.SPARE);
      Load.Result result =
          Turns.beside(
              load,
              requests,
              rate,
              () -> {
                set.sync(replica);
                return null;
              });
      set.drop(replica);
      return Latency.tail(result);
    }
  }
}

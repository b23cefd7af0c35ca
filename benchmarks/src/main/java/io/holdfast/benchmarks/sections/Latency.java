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
import io.holdfast.benchmarks.peers.Server;
import io.holdfast.benchmarks.report.Figure;
import io.holdfast.benchmarks.report.Table;
import io.holdfast.ops.bench.Load;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/** The tail of latency under a fixed schedule, at half the rate that Valkey can just sustain. */
final class Latency {
  static final String HEADING = "99.9th percentile, µs";

  /**
   * A virtual machine stops even a bare loop for milliseconds, several times a second. Most short
   * turns escape that, so their median shows the server. Long ones show only the host.
   */
  private static final int TURNS = 41;

  private Latency() {}

  static void steady(Bench bench) throws IOException, InterruptedException {
    int keys = bench.scaled(3_000_000);
    List<Server> servers = bench.start(VALKEY);
    for (Server server : servers) {
      server.fill(SET, VALUE_BYTES, 0, keys);
    }
    Table table = bench.table(HEADING, Table.Better.LESS, Server.names(servers));
    for (int pipeline : List.of(1, 16)) {
      for (String command : List.of(GET, SET)) {
        String name = "%.3s, pipeline %d".formatted(command, pipeline);
        if (bench.wants(name)) {
          Traffic traffic = Traffic.of(keys, pipeline, command);
          double rate = halfOfPeak(bench, servers.getLast(), traffic);
          table.add(at(name, rate), 1, tails(bench, servers, traffic, rate));
        }
      }
    }
  }

  /** In requests a second. */
  static double halfOfPeak(Bench bench, Server server, Traffic traffic)
      throws IOException, InterruptedException {
    try (Load load = server.load(CONNECTIONS)) {
      Turns.Turn<Server> turn = each -> Race.thousands(each, load, traffic, bench.round());
      Turns.warmUp(bench, server, turn);
      return Turns.take(List.of(server), Turns.ROUNDS, turn).getFirst().value() * 1e3 / 2;
    }
  }

  static String at(String name, double rate) {
    return "%s, at %,.0f thousand a second".formatted(name, rate / 1e3);
  }

  static Figure tail(Load.Result result) {
    return Figure.of((double) result.latency().getValueAtPercentile(99.9));
  }

  /** Each server keeps its connections throughout, since accepting them is no part of it. */
  private static List<Figure> tails(Bench bench, List<Server> servers, Traffic traffic, double rate)
      throws IOException, InterruptedException {
    List<Load> loads = new ArrayList<>();
    try {
      for (Server server : servers) {
        loads.add(server.load(CONNECTIONS));
      }
      Turns.Turn<Load> turn =
          load -> tail(load.run(traffic.ours(), traffic.pipeline(), bench.round(), rate));
      Turns.warmUp(bench, loads.getFirst(), turn);
      return Turns.take(loads, TURNS, turn);
    } finally {
      for (Load load : loads) {
        load.close();
      }
    }
  }
}

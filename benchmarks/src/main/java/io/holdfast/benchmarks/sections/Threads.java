package io.holdfast.benchmarks.sections;

import static io.holdfast.benchmarks.measure.Traffic.GET;
import static io.holdfast.benchmarks.measure.Traffic.SET;
import static io.holdfast.benchmarks.measure.Traffic.VALUE_BYTES;

import io.holdfast.benchmarks.measure.Bench;
import io.holdfast.benchmarks.measure.Turns;
import io.holdfast.benchmarks.report.Figure;
import io.holdfast.benchmarks.report.Table;
import io.holdfast.ops.bench.Requests;
import java.io.IOException;
import java.util.List;
import java.util.function.Supplier;

/** Two threads against one, on the engine alone: with two cores, a network load would need one. */
final class Threads {
  private static final double TARGET = 1.7;

  private final Bench bench;
  private final int keys;
  private final List<BareEngine> engines;
  private final Table table;

  private Threads(Bench bench, int keys, List<BareEngine> engines) {
    this.bench = bench;
    this.keys = keys;
    this.engines = engines;
    table = bench.table("Thousands a second", Table.Better.MORE, List.of("Two threads", "One"));
  }

  static void measure(Bench bench) throws IOException, InterruptedException {
    int keys = bench.scaled(3_000_000);
    try (BareEngine two = new BareEngine(2);
        BareEngine one = new BareEngine(1)) {
      two.fill(Requests.of(Requests.from(0), VALUE_BYTES, SET), keys);
      one.fill(Requests.of(Requests.from(0), VALUE_BYTES, SET), keys);
      Threads threads = new Threads(bench, keys, List.of(two, one));
      threads.row("GET", GET);
      threads.row("SET", SET);
      threads.row("INCR", "INCR count:{n}");
      threads.row("MGET of 10", "MGET" + " key:{n}".repeat(10));
    }
  }

  private void row(String name, String command) throws IOException, InterruptedException {
    if (bench.wants(name)) {
      Supplier<Requests> requests = () -> Requests.of(Requests.below(keys), VALUE_BYTES, command);
      Turns.Turn<BareEngine> turn =
          engine -> Figure.of(engine.perSecond(requests, bench.round()) / 1e3);
      for (BareEngine engine : engines) {
        Turns.warmUp(bench, engine, turn);
      }
      table.add(name, TARGET, Turns.take(engines, Turns.ROUNDS, turn));
    }
  }
}

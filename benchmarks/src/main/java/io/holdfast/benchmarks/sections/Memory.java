package io.holdfast.benchmarks.sections;

import static io.holdfast.benchmarks.measure.Traffic.SET;
import static io.holdfast.benchmarks.peers.Product.VALKEY;

import io.holdfast.benchmarks.measure.Bench;
import io.holdfast.benchmarks.measure.Turns;
import io.holdfast.benchmarks.peers.Server;
import io.holdfast.benchmarks.report.Figure;
import io.holdfast.benchmarks.report.Table;
import java.io.IOException;
import java.util.List;

/** What storing data costs beyond the data. */
final class Memory {
  private static final int KEY_BYTES = 16;
  private static final double MB = 1 << 20;
  private static final String SMALL_HASHES = "HSETEX key:{n} EX 3600 FIELDS 1 f {value}";

  /** Each field stands for a key. */
  private static final String ONE_HASH = "HSETEX hash EX 3600 FIELDS 1 key:{n} {value}";

  /** Each entry's first value stands for a key. */
  private static final String ONE_STREAM = "XADD stream * k key:{n} v {value}";

  private record Items(String name, String command, int valueBytes, int keys) {}

  private Memory() {}

  static void overhead(Bench bench) throws IOException, InterruptedException {
    Table table =
        bench.table("Overhead for each key, bytes", Table.Better.LESS, bench.titles(VALKEY));
    for (Items items :
        List.of(
            new Items("32 B values", SET, 32, 6_000_000),
            new Items("100 B values", SET, 100, 6_000_000),
            new Items("717 B values, which fit their chunks badly", SET, 717, 1_200_000),
            new Items("1,000 B values", SET, 1000, 1_200_000),
            new Items("32 B values with a TTL", SET + " EX 3600", 32, 6_000_000),
            new Items("32 B entries of one stream", ONE_STREAM, 32, 6_000_000),
            new Items("A hash of one 32 B field with a TTL", SMALL_HASHES, 32, 3_000_000),
            new Items("32 B fields of one hash, with TTLs", ONE_HASH, 32, 6_000_000))) {
      if (bench.wants(items.name())) {
        int keys = bench.scaled(items.keys());
        table.add(
            items.name(), 2, Turns.take(bench.start(VALKEY), 1, s -> overhead(s, items, keys)));
        bench.rig().stopAll();
      }
    }
    wholeProcess(bench);
  }

  /** The JVM's own memory counts here, and outweighs the saving on a small cache. */
  private static void wholeProcess(Bench bench) throws IOException, InterruptedException {
    Table table = bench.table("The whole process, MB", Table.Better.LESS, bench.titles(VALKEY));
    List<Server> servers = bench.start(VALKEY);
    int held = 0;
    for (int count : List.of(100_000, 1_000_000, 5_000_000, 20_000_000)) {
      Items items =
          new Items("%,d values of 100 B".formatted(count), SET, 100, bench.scaled(count));
      int first = held;
      if (bench.wants(items.name())) {
        Turns.Turn<Server> fill = s -> Figure.of(residentAfter(s, items, first, items.keys()) / MB);
        table.add(items.name(), 1, Turns.take(servers, 1, fill));
        held = items.keys();
      }
    }
  }

  /** The growth of the whole process between two fills, less the key and the value. */
  private static Figure overhead(Server server, Items items, int keys)
      throws IOException, InterruptedException {
    long before = residentAfter(server, items, 0, keys / 6);
    long growth = residentAfter(server, items, keys / 6, keys) - before;
    return Figure.of((double) growth / (keys - keys / 6) - KEY_BYTES - items.valueBytes());
  }

  private static long residentAfter(Server server, Items items, int first, int end)
      throws IOException, InterruptedException {
    server.fill(items.command(), items.valueBytes(), first, end);
    Thread.sleep(500); // For an index to finish growing.
    return server.residentBytes();
  }
}

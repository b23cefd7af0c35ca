package io.holdfast.benchmarks.sections;

import static io.holdfast.benchmarks.peers.Product.HOLDFAST;
import static io.holdfast.benchmarks.peers.Product.VALKEY;

import io.holdfast.benchmarks.measure.Bench;
import io.holdfast.benchmarks.peers.Cores;
import io.holdfast.benchmarks.peers.Product;
import io.holdfast.benchmarks.peers.Rig;
import io.holdfast.benchmarks.peers.Server;
import io.holdfast.benchmarks.report.Figure;
import io.holdfast.benchmarks.report.Table;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;

/** A file that Valkey saved: how long its import takes, beside Valkey's own start from it. */
final class Imports {
  private record Shape(String name, int keys, String command, int valueBytes) {}

  private static final List<Shape> SHAPES =
      List.of(
          new Shape("strings of 64 B", 5_000_000, "SET key:{n} {value}", 64),
          new Shape("strings of 2 KB", 500_000, "SET key:{n} {value}", 2048),
          new Shape(
              "hashes of 4 fields", 2_000_000, "HSET key:{n} a {value} b 1 c {same} d x", 32));

  private Imports() {}

  static void measure(Bench bench) throws IOException, InterruptedException {
    Table table =
        bench.table("Seconds", Table.Better.LESS, List.of(HOLDFAST.title(), VALKEY.title()));
    for (Shape shape : SHAPES) {
      int keys = bench.scaled(shape.keys());
      String row = "%,d %s".formatted(keys, shape.name());
      if (bench.wants(row)) {
        Server valkey = start(bench, VALKEY);
        valkey.fill(shape.command(), shape.valueBytes(), 0, keys);
        valkey.connection().call("SAVE");
        Figure theirs = Starts.restart(valkey, keys);
        String dir = valkey.connection().call("CONFIG", "GET", "dir").asList().getLast().asText();
        Figure ours = importInto(start(bench, HOLDFAST), Path.of(dir, "dump.rdb"), keys);
        table.add(row, 1, List.of(ours, theirs));
        bench.rig().stopAll();
      }
    }
  }

  private static Server start(Bench bench, Product product)
      throws IOException, InterruptedException {
    Server server =
        bench
            .rig()
            .start(
                product.title(), Cores.BOTH, (dir, port) -> product.server(Rig.AMPLE, dir, port));
    server.awaitServing();
    return server;
  }

  private static Figure importInto(Server node, Path file, int keys)
      throws IOException, InterruptedException {
    long start = System.nanoTime();
    new ProcessBuilder(Server.words("./holdfast", "import", file, "--into", node.address()))
        .redirectOutput(ProcessBuilder.Redirect.DISCARD)
        .redirectError(ProcessBuilder.Redirect.INHERIT)
        .start()
        .waitFor();
    Figure seconds = Figure.secondsSince(start);
    node.requireKeys(keys);
    return seconds;
  }
}

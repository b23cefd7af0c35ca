package io.holdfast.benchmarks.sections;

import static io.holdfast.benchmarks.measure.Traffic.CONNECTIONS;
import static io.holdfast.benchmarks.measure.Traffic.GET;
import static io.holdfast.benchmarks.measure.Traffic.SET;
import static io.holdfast.benchmarks.peers.Product.HOLDFAST;

import io.holdfast.benchmarks.measure.Bench;
import io.holdfast.benchmarks.peers.Cores;
import io.holdfast.benchmarks.peers.Rig;
import io.holdfast.benchmarks.peers.Scratch;
import io.holdfast.benchmarks.peers.Server;
import io.holdfast.benchmarks.report.Figure;
import io.holdfast.benchmarks.report.Table;
import io.holdfast.ops.bench.Load;
import io.holdfast.ops.bench.Requests;
import io.holdfast.ops.terminal.Text;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.DoubleSummaryStatistics;
import java.util.List;
import java.util.regex.Pattern;

/** The collector's pauses, from the JVM's own log, while a node fills and then serves. */
final class Pauses {
  private static final String OPTIONS = "HOLDFAST_JAVA_OPTS";
  private static final Pattern PAUSE = Pattern.compile("Pause .* (\\d+\\.\\d+)ms");
  private static final double LIMIT_MILLIS = 5;
  private static final int VALUE_BYTES = 1 << 10;

  private Pauses() {}

  static void measure(Bench bench) throws IOException, InterruptedException {
    Path log = Scratch.file("");
    String options =
        "%s=%s -Xlog:gc*:file=%s::filecount=0"
            .formatted(OPTIONS, System.getenv().getOrDefault(OPTIONS, ""), log);
    Server.Launch launch =
        (dir, port) -> Server.words("env", options, HOLDFAST.server(Rig.AMPLE, dir, port));
    Server node = bench.rig().start(HOLDFAST.title(), Cores.SERVER, launch);
    node.awaitServing();
    int whileStarting = Files.readString(log).length();

    int keys = bench.scaled(10 << 20);
    node.fill(SET, VALUE_BYTES, 0, keys);
    serve(node, keys, bench.scaled(Duration.ofSeconds(1)));
    node.requireKeys(keys);

    DoubleSummaryStatistics pauses = millis(Files.readString(log).substring(whileStarting));
    if (pauses.getCount() == 0) {
      throw new IOException("the log shows no pause, so there is nothing to measure");
    }
    String name =
        "Longest of %s, %s stored"
            .formatted(
                Text.count(pauses.getCount(), "pause"), Text.bytes((long) keys * VALUE_BYTES));
    bench
        .table("Milliseconds", Table.Better.LESS, List.of(HOLDFAST.title(), "Limit"))
        .add(name, 1, List.of(Figure.of(pauses.getMax()), Figure.of(LIMIT_MILLIS)));
  }

  /** GET and SET make no garbage, so new connections and INFO give the collector its work. */
  private static void serve(Server node, int keys, Duration each) throws IOException {
    String script = "EVAL \"return redis.call('GET', KEYS[1])\" 1 key:{n}";
    Requests requests = Requests.of(Requests.below(keys), VALUE_BYTES, GET, SET, script, "INFO");
    for (int i = 0; i < 6; i++) {
      try (Load load = node.load(10 * CONNECTIONS)) {
        load.run(requests, 1, each, 0);
      }
    }
  }

  private static DoubleSummaryStatistics millis(String log) {
    return PAUSE
        .matcher(log)
        .results()
        .mapToDouble(pause -> Double.parseDouble(pause.group(1)))
        .summaryStatistics();
  }
}

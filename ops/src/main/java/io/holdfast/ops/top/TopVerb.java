package io.holdfast.ops.top;

import io.holdfast.ops.admin.Cluster;
import io.holdfast.ops.admin.ClusterVerb;
import io.holdfast.ops.terminal.Failure;
import io.holdfast.ops.terminal.Terminal;
import io.holdfast.ops.top.NodeWatch.Target;
import io.holdfast.protocol.Address;
import io.holdfast.protocol.Json;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executors;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
    name = "top",
    description = "Show the hottest keys, the biggest keys and the busiest clients.")
@SuppressWarnings("NullAway.Init") // Picocli sets the defaults.
public final class TopVerb extends ClusterVerb {
  /** As many as a node lists. */
  static final int MOST_ROWS = 100;

  /** A node stops sampling if it is not asked again soon after this. */
  private static final Duration LONGEST_INTERVAL = Duration.ofSeconds(10);

  @Option(names = "--json", description = "Print one JSON object.")
  boolean json;

  @Option(
      names = "--server",
      paramLabel = "HOST:PORT",
      description = "One node or proxy to watch, instead of the cluster of --sentinels.")
  @Nullable Address server;

  @Option(
      names = "--interval",
      paramLabel = "TIME",
      defaultValue = "2s",
      description = "How long each report watches for, from 500ms to 10s.")
  Duration interval;

  @Option(
      names = "--rows",
      paramLabel = "N",
      defaultValue = "5",
      description = "Rows in each list, up to 100.")
  int rows;

  @Option(
      names = "--prefix-depth",
      paramLabel = "N",
      defaultValue = "1",
      description = "How many colons a key's prefix runs through.")
  int depth;

  @Option(
      names = "--every-key",
      description = "Measure every key at full speed, which slows the masters, and report once.")
  boolean everyKey;

  private final Map<Target, NodeWatch> watches = new LinkedHashMap<>();

  @Override
  protected boolean run(Cluster cluster, Terminal terminal, Map<String, String> environment)
      throws InterruptedException {
    checkOptions();
    try {
      follow(cluster);
      Report report = watch();
      while (terminal.isInteractive() && !json && !everyKey && !terminal.isClosed()) {
        terminal.clear();
        new TopPage(terminal).print(report);
        try {
          follow(cluster);
        } catch (Failure e) {
          terminal.remark(String.valueOf(e.getMessage())); // The nodes may well be serving still.
        }
        report = watch();
      }
      if (json) {
        terminal.print(Json.text(report));
      } else {
        new TopPage(terminal).print(report);
      }
      return report.problems().isEmpty();
    } finally {
      watches.values().forEach(NodeWatch::close);
    }
  }

  private void checkOptions() {
    if (interval.compareTo(NodeWatch.SHORTEST_TIME) < 0
        || interval.compareTo(LONGEST_INTERVAL) > 0) {
      throw new Failure("--interval must be from 500ms to 10s");
    } else if (rows < 1 || rows > MOST_ROWS) {
      throw new Failure("--rows must be from 1 to " + MOST_ROWS);
    } else if (depth < 1) {
      throw new Failure("--prefix-depth must be 1 or more");
    }
  }

  /** Keeps a watch on each node, in the role that it has now. Replicas serve reads too. */
  private void follow(Cluster cluster) throws InterruptedException {
    List<Target> targets = new ArrayList<>();
    if (server != null) {
      targets.add(new Target(server, "", true));
    } else {
      for (var view : cluster.status().shards()) {
        String shard = view.shard().name();
        view.nodes()
            .forEach(node -> targets.add(new Target(node.info().address(), shard, node.master())));
      }
    }
    if (targets.isEmpty()) {
      throw new Failure("no node has joined the cluster, so there is nothing to watch");
    }
    watches.forEach(
        (target, watch) -> {
          if (!targets.contains(target)) {
            watch.close();
          }
        });
    watches.keySet().retainAll(targets);
    targets.forEach(
        each -> watches.computeIfAbsent(each, _ -> new NodeWatch(cluster, each, depth)));
  }

  /** Takes the whole interval, even if every node fails at once. */
  private Report watch() throws InterruptedException {
    List<Callable<List<Report>>> jobs = new ArrayList<>();
    watches.values().forEach(node -> jobs.add(() -> node.watch(interval, everyKey)));
    jobs.add(
        () -> {
          Thread.sleep(interval);
          return List.of();
        });
    try (var threads = Executors.newVirtualThreadPerTaskExecutor()) {
      List<Report> parts = new ArrayList<>();
      for (var job : threads.invokeAll(jobs)) {
        parts.addAll(job.get());
      }
      return Report.join(parts, rows);
    } catch (ExecutionException e) {
      throw new IllegalStateException("a node's watch failed", e.getCause());
    }
  }
}

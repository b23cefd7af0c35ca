package io.holdfast.ops.admin;

import io.holdfast.client.ServerConnection;
import io.holdfast.client.ServerException;
import io.holdfast.ops.terminal.Failure;
import io.holdfast.ops.terminal.Terminal;
import io.holdfast.protocol.Address;
import io.holdfast.protocol.Json;
import io.holdfast.sentinel.control.Status;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executors;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(name = "status", description = "Say whether the data is safe, and what to do if not.")
public final class StatusVerb extends ClusterVerb {
  private static final Duration POLL = Duration.ofMillis(200);
  private static final Duration NODE_TIMEOUT = Duration.ofSeconds(1);

  /** The output of {@code --json}. */
  record Report(boolean safe, Verdict verdict, List<Health.Finding> findings, Status status) {}

  @Option(names = "--json", description = "Print one JSON object.")
  boolean json;

  @Option(
      names = "--wait",
      paramLabel = "TIME",
      description = "Wait this long for every process to be up and in sync, and fail if not.")
  @Nullable Duration patience;

  @Override
  protected boolean run(Cluster cluster, Terminal terminal, Map<String, String> environment)
      throws InterruptedException {
    Status status = patience == null ? cluster.status() : awaitWhole(cluster, patience);
    Map<Address, Info> usage = usage(cluster, status);
    var health = new Health(status, usage);
    if (json) {
      terminal.print(
          Json.text(new Report(health.isSafe(), health.verdict(), health.findings(), status)));
    } else {
      new StatusPage(terminal, usage).print(status, health);
    }
    return patience == null ? health.isSafe() : health.isWhole();
  }

  private static Status awaitWhole(Cluster cluster, Duration patience) throws InterruptedException {
    for (var deadline = Deadline.after(patience); !deadline.hasPassed(); Thread.sleep(POLL)) {
      try {
        Status status = cluster.status();
        if (new Health(status).isWhole()) {
          return status;
        }
      } catch (Failure _) {
        // The sentinels may be starting. The last attempt, below, reports it if not.
      }
    }
    return cluster.status();
  }

  /** The INFO of each node and sentinel that gives it promptly. */
  static Map<Address, Info> usage(Cluster cluster, Status status) {
    Map<Address, Info> usage = new ConcurrentHashMap<>();
    try (var askers = Executors.newVirtualThreadPerTaskExecutor()) {
      status.shards().stream()
          .flatMap(shard -> shard.nodes().stream())
          .filter(node -> !Health.isDown(node))
          .forEach(node -> askers.execute(() -> ask(cluster, node.info().address(), usage)));
      status.sentinels().stream()
          .filter(voter -> !voter.down())
          .forEach(voter -> askers.execute(() -> ask(cluster, voter.address(), usage)));
    }
    return usage;
  }

  private static void ask(Cluster cluster, Address address, Map<Address, Info> usage) {
    try (ServerConnection node = cluster.open(address, NODE_TIMEOUT)) {
      usage.put(address, Info.of(node));
    } catch (UncheckedIOException | ServerException _) {
      // Its cells stay blank. The sentinels judge its health, and we may have no route to it.
    }
  }
}

package io.holdfast.ops.admin;

import io.holdfast.client.ServerConnection;
import io.holdfast.client.ServerException;
import io.holdfast.ops.terminal.Failure;
import io.holdfast.ops.terminal.Table;
import io.holdfast.ops.terminal.Terminal;
import io.holdfast.ops.terminal.Terminal.Style;
import io.holdfast.ops.terminal.Text;
import io.holdfast.protocol.Address;
import io.holdfast.protocol.resp.Resp;
import io.holdfast.sentinel.control.Status;
import io.holdfast.sentinel.core.ShardView;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** The master logs a marker, and every node digests its data as it stood at that offset. */
@Command(name = "verify", description = "Check that every replica holds what its master does.")
@SuppressWarnings("NullAway.Init") // Picocli sets the default.
public final class VerifyVerb extends ClusterVerb {
  private static final Duration POLL = Duration.ofMillis(50);

  sealed interface Outcome {}

  record Digest(long keys, String hex) implements Outcome {}

  record Missing(String why) implements Outcome {}

  /** Gravest last. */
  enum Verdict {
    SAME,
    UNKNOWN,
    DIFFERENT
  }

  @Parameters(paramLabel = "SHARD", arity = "0..1", description = "One shard, instead of all.")
  @Nullable String only;

  @Option(
      names = "--timeout",
      paramLabel = "TIME",
      defaultValue = "10m",
      description = "How long a shard's nodes get to digest their data.")
  Duration timeout;

  @Override
  protected boolean run(Cluster cluster, Terminal terminal, Map<String, String> environment)
      throws InterruptedException {
    Status status = cluster.status();
    List<ShardView> shards = only == null ? status.shards() : List.of(Cluster.shard(status, only));
    if (shards.isEmpty()) {
      throw new Failure("no node has joined the cluster, so there is nothing to verify");
    }
    List<Verdict> verdicts = new ArrayList<>();
    for (ShardView shard : shards) {
      verdicts.addAll(verify(cluster, shard, terminal));
      terminal.print("");
    }
    Verdict worst = verdicts.stream().max(Verdict::compareTo).orElse(Verdict.UNKNOWN);
    terminal.print(
        switch (worst) {
          case SAME -> terminal.paint(Style.GREEN, "Every replica matches its master.");
          case UNKNOWN -> terminal.paint(Style.YELLOW, "Not every copy could be compared.");
          case DIFFERENT ->
              terminal.paint(Style.RED, "A replica DIFFERS from its master.")
                  + " Restart it on an empty directory to copy the master afresh.";
        });
    return worst == Verdict.SAME;
  }

  private List<Verdict> verify(Cluster cluster, ShardView view, Terminal terminal)
      throws InterruptedException {
    String title = terminal.paint(Style.BOLD, "Shard " + Text.printable(view.shard().name()));
    if (view.waiting() != null || view.shard().replicas().isEmpty()) {
      String why = view.waiting() == null ? "it has no replica" : view.waiting();
      terminal.print(title + " is left out: " + Text.printable(why));
      return List.of(Verdict.UNKNOWN);
    }
    Address master = view.shard().masterNode().address();
    long offset;
    try (ServerConnection node = cluster.open(master, Cluster.TIMEOUT)) {
      offset = node.call("HF.VERIFY").asLong();
    }
    terminal.print(title + terminal.paint(Style.DIM, " (at offset " + Text.number(offset) + ")"));

    var deadline = Deadline.after(timeout);
    var table = new Table("NODE", "RESULT", "KEYS", "DIGEST");
    Outcome reference = await(cluster, master, offset, deadline);
    row(table, master, "master", reference);
    List<Verdict> verdicts = new ArrayList<>();
    for (ShardView.Node node : view.nodes().stream().filter(n -> !n.master()).toList()) {
      Outcome outcome =
          Health.isDown(node) || !node.online()
              ? new Missing(Health.isDown(node) ? "it is down" : "it is catching up")
              : await(cluster, node.info().address(), offset, deadline);
      Verdict verdict = compare(reference, outcome);
      row(table, node.info().address(), word(verdict, terminal), outcome);
      verdicts.add(verdict);
    }
    table.print(terminal);
    return verdicts;
  }

  static Verdict compare(Outcome master, Outcome replica) {
    if (master instanceof Missing || replica instanceof Missing) {
      return Verdict.UNKNOWN;
    }
    return replica.equals(master) ? Verdict.SAME : Verdict.DIFFERENT;
  }

  private static Outcome await(Cluster cluster, Address address, long offset, Deadline deadline)
      throws InterruptedException {
    try (ServerConnection node = cluster.open(address, Cluster.TIMEOUT)) {
      Resp reply = node.call("HF.DIGEST", offset);
      while (reply.isNil()) {
        if (deadline.hasPassed()) {
          return new Missing("none within --timeout");
        }
        Thread.sleep(POLL);
        reply = node.call("HF.DIGEST", offset);
      }
      return new Digest(reply.asList().get(0).asLong(), reply.asList().get(1).asText());
    } catch (UncheckedIOException | ServerException e) {
      return new Missing(String.valueOf(e.getMessage()));
    }
  }

  private static String word(Verdict verdict, Terminal terminal) {
    return switch (verdict) {
      case SAME -> terminal.paint(Style.GREEN, "matches");
      case UNKNOWN -> terminal.paint(Style.YELLOW, "not compared");
      case DIFFERENT -> terminal.paint(Style.RED, "DIFFERS");
    };
  }

  private static void row(Table table, Address node, String result, Outcome outcome) {
    switch (outcome) {
      case Digest(long keys, String hex) ->
          table.row(node.toString(), result, Text.number(keys), Text.printable(hex));
      case Missing(String why) -> table.row(node.toString(), result, "-", Text.printable(why));
    }
  }
}

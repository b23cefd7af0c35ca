package io.holdfast.ops.importer;

import io.holdfast.ops.admin.Cluster;
import io.holdfast.ops.admin.ClusterVerb;
import io.holdfast.ops.admin.Consent;
import io.holdfast.ops.admin.Info;
import io.holdfast.ops.load.Destination;
import io.holdfast.ops.load.Loader;
import io.holdfast.ops.terminal.Failure;
import io.holdfast.ops.terminal.Terminal;
import io.holdfast.ops.terminal.Text;
import io.holdfast.protocol.Address;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "import",
    description = "Copy the data of a running Redis or Valkey, or of its files.")
@SuppressWarnings("NullAway.Init") // Picocli sets them.
public final class ImportVerb extends ClusterVerb {
  private static final Duration PAUSE_BETWEEN_SCANS = Duration.ofSeconds(1);

  @Parameters(
      paramLabel = "URL|FILE",
      description =
          "redis://[user@]host[:port][/database] of a server, a Sentinel or a cluster's node, or"
              + " rediss:// for TLS; or an RDB file or append-only directory.")
  String from;

  @Option(
      names = "--into",
      paramLabel = "HOST:PORT",
      description =
          "A stand-alone node, Redis or Valkey to fill, instead of the cluster of --sentinels.")
  @Nullable Address into;

  @Option(
      names = "--follow",
      description = "Make an exact copy, and keep applying the source's changes until interrupted.")
  boolean follow;

  @Option(
      names = "--compare",
      description =
          "Change nothing, and list the keys whose type, value or TTL is not the source's.")
  boolean compare;

  @Mixin SourceOptions sourceOptions;
  @Mixin Consent consent;

  @Override
  protected boolean run(Cluster cluster, Terminal terminal, Map<String, String> environment)
      throws IOException, InterruptedException {
    if (follow && compare) {
      throw new Failure("run --compare by itself, beside the import that follows");
    }
    Source source = isFile() ? null : source(environment);
    Destination destination = Destination.of(cluster, into);
    List<Info> before = destination.survey();
    boolean complete =
        source == null
            ? load(Path.of(from), destination, terminal)
            : copy(source, destination, terminal);
    long evicted = evictions(destination.survey()) - evictions(before);
    if (evicted > 0 && !compare) {
      terminal.remark(
          Text.count(evicted, "key")
              + " had to be evicted meanwhile; raise --maxmemory to keep all");
      return false;
    }
    return complete;
  }

  private boolean isFile() {
    return !from.contains("://")
        && (from.matches("(?i).*\\.(rdb|aof|manifest)") || Files.exists(Path.of(from)));
  }

  private Source source(Map<String, String> environment) throws IOException {
    SourceUrl url = SourceUrl.parse(from);
    if (follow && url.database() != null) {
      throw new Failure("--follow copies every database; take the number off the URL");
    }
    return sourceOptions.source(url, authorities(), environment);
  }

  private boolean load(Path path, Destination destination, Terminal terminal)
      throws IOException, InterruptedException {
    if (follow || compare) {
      throw new Failure("--follow and --compare need the URL of a running server");
    }
    var files = new FileImport(path);
    askBeforeChanging(
        destination,
        terminal,
        files.flushes()
            ? "a flush in the source deletes them"
            : "any that the source has too are replaced");
    var tally = new Tally(terminal, files.keys());
    try (Loader loader = Loader.into(destination)) {
      files.load(loader, tally);
    }
    boolean complete = tally.report("Copied", "Skipped");
    if (files.changes() > 0) {
      terminal.print("Then applied " + Text.count(files.changes(), "logged command") + ".");
    }
    return complete;
  }

  private boolean copy(Source source, Destination destination, Terminal terminal)
      throws InterruptedException {
    List<Info> origins = source.survey();
    List<Info> targets = destination.survey();
    if (Stream.of("run_id", "master_replid").anyMatch(f -> shareValue(origins, targets, f))) {
      throw new Failure("the source is the target, or a replica of it");
    }
    if (follow) {
      return follow(source, destination, terminal);
    }
    var tally = new Tally(terminal, source.keys());
    if (compare) {
      new Comparison(source, destination, tally).run();
      return tally.report("Matched", "Could not match");
    }
    askBeforeChanging(destination, terminal, "any that the source has too are replaced");
    terminal.print(
        "Copying " + Text.count(source.keys(), "key") + " from " + source.address() + ".");
    new ScanImport(source, destination).copy(tally);
    boolean complete = tally.report("Copied", "Skipped");
    UserImport.copy(source, destination, terminal);
    return complete;
  }

  private boolean follow(Source source, Destination destination, Terminal terminal)
      throws InterruptedException {
    var interruption = terminal.stopRequest();
    boolean[] asked = {false};
    Following.Permission permission =
        () -> {
          if (!asked[0]) {
            askBeforeChanging(destination, terminal, "they are all replaced by the source's");
            UserImport.copy(source, destination, terminal);
            asked[0] = true;
          }
        };
    String why = "the target is not Holdfast";
    if (destination.isHoldfast()) {
      try {
        return new Following(source, destination, terminal, interruption).run(permission);
      } catch (ReplicationLink.Forbidden e) {
        why = "the source answered PSYNC with: " + Text.printable(String.valueOf(e.getMessage()));
      }
    }
    permission.require();
    terminal.print("Scanning again and again, since " + why + ".");
    terminal.print(
        "The copy is not exact while the source takes writes: stop them, then interrupt.");
    var scan = new ScanImport(source, destination);
    for (boolean last = false; ; last = Following.await(interruption, PAUSE_BETWEEN_SCANS)) {
      var tally = new Tally(terminal, source.keys());
      scan.copy(tally);
      boolean complete = tally.report(last ? "In a last pass, copied" : "Copied", "Skipped");
      terminal.print(
          "Removed " + Text.count(scan.removeSurplus(), "key") + " that the source lacks.");
      if (last) {
        return complete;
      }
    }
  }

  private void askBeforeChanging(Destination destination, Terminal terminal, String fate)
      throws InterruptedException {
    long present = destination.survey().stream().mapToLong(Info::keys).sum();
    if (present > 0) {
      consent.require(
          terminal, "The target holds " + Text.count(present, "key") + "; " + fate + ".");
    }
  }

  private static boolean shareValue(List<Info> some, List<Info> others, String field) {
    return some.stream()
        .map(info -> info.text(field))
        .anyMatch(v -> !v.isEmpty() && others.stream().anyMatch(o -> o.text(field).equals(v)));
  }

  private static long evictions(List<Info> nodes) {
    return nodes.stream().mapToLong(info -> info.number("evicted_keys")).sum();
  }
}

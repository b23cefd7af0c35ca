package io.holdfast.ops.importer;

import io.holdfast.client.ServerConnection;
import io.holdfast.ops.admin.Cluster;
import io.holdfast.ops.admin.ClusterVerb;
import io.holdfast.ops.admin.Consent;
import io.holdfast.ops.admin.Info;
import io.holdfast.ops.config.Secrets;
import io.holdfast.ops.terminal.Failure;
import io.holdfast.ops.terminal.Terminal;
import io.holdfast.ops.terminal.Text;
import io.holdfast.protocol.Address;
import io.holdfast.protocol.resp.Resp;
import java.io.IOException;
import java.io.UncheckedIOException;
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
    description = "Copy the keys of a running Redis or Valkey, with their TTLs.")
@SuppressWarnings("NullAway.Init") // Picocli sets them.
public final class ImportVerb extends ClusterVerb {
  private static final Duration TIMEOUT = Duration.ofMinutes(1);

  @Parameters(
      paramLabel = "URL",
      description = "redis://[user@]host[:port][/database], or rediss:// for TLS.")
  String url;

  @Option(
      names = "--into",
      paramLabel = "HOST:PORT",
      description = "A stand-alone node to fill, instead of the cluster of --sentinels.")
  @Nullable Address into;

  @Option(
      names = "--source-password-file",
      paramLabel = "FILE",
      description = "File with the source's password. Or set HOLDFAST_SOURCE_PASSWORD.")
  @Nullable Path sourcePasswordFile;

  @Mixin Consent consent;

  @Override
  protected boolean run(Cluster cluster, Terminal terminal, Map<String, String> environment)
      throws IOException, InterruptedException {
    Source from = Source.parse(url);
    String password = Secrets.read("source-password", sourcePasswordFile, environment);
    List<Address> masters = into != null ? List.of(into) : masters(cluster);
    try (ServerConnection source = from.open(password, TIMEOUT);
        ServerConnection target = cluster.open(masters.getFirst(), TIMEOUT)) {
      Info origin = Info.of(source);
      List<Info> before = survey(cluster, masters);
      check(origin, before, terminal);

      Map<Integer, Long> databases = origin.keysByDatabase();
      databases
          .keySet()
          .removeIf(number -> from.database() != null && !number.equals(from.database()));
      long expected = databases.values().stream().mapToLong(Long::longValue).sum();
      terminal.print("Copying " + Text.count(expected, "key") + " from " + from.address() + ".");
      var tally = new Tally(terminal, expected);
      try {
        databases.forEach((number, keys) -> copy(number, keys, origin, source, target, tally));
      } catch (UncheckedIOException e) {
        tally.report();
        throw new Failure("the copy is incomplete (" + e.getMessage() + "); run it again", e);
      }
      boolean complete = tally.report();
      return nothingWasEvicted(before, survey(cluster, masters), terminal) && complete;
    }
  }

  /** Any will take every key, since a node forwards those of other shards. */
  private static List<Address> masters(Cluster cluster) throws InterruptedException {
    List<Address> masters =
        cluster.status().map().shards().values().stream()
            .map(shard -> shard.masterNode().address())
            .toList();
    if (masters.isEmpty()) {
      throw new Failure("no node has joined the cluster, so there is nowhere to copy to");
    }
    return masters;
  }

  private static List<Info> survey(Cluster cluster, List<Address> masters) {
    return masters.stream()
        .map(
            master -> {
              try (ServerConnection node = cluster.open(master, Cluster.TIMEOUT)) {
                return Info.of(node);
              }
            })
        .toList();
  }

  private void check(Info origin, List<Info> targets, Terminal terminal) {
    // A key is deleted in the target before it is read, which must not reach the source.
    if (Stream.of("run_id", "master_replid")
        .filter(field -> !origin.text(field).isEmpty())
        .anyMatch(
            field -> targets.stream().anyMatch(t -> t.text(field).equals(origin.text(field))))) {
      throw new Failure("the source is the target, or a replica of it");
    }
    if (origin.text("redis_mode").equals("sentinel")
        || origin.text("server_mode").equals("sentinel")) {
      throw new Failure("the source is a sentinel; give the address of its master");
    }
    long present = targets.stream().mapToLong(Info::keys).sum();
    if (present > 0) {
      consent.require(
          terminal,
          "Holdfast holds "
              + Text.count(present, "key")
              + "; any that the source has too are replaced.");
    }
    if (origin.number("cluster_enabled") == 1) {
      terminal.remark("the source is one node of a Redis Cluster; import each of its masters");
    }
  }

  private static void copy(
      int database,
      long keys,
      Info origin,
      ServerConnection source,
      ServerConnection target,
      Tally tally) {
    if (target.tryCall("SELECT", database) instanceof Resp.Err(String why)) {
      tally.skippedDatabase(keys, "Holdfast refused database " + database + " (" + why + ")");
      return;
    }
    source.call("SELECT", database);
    Info counts = origin.parts("db" + database); // Redis and Valkey name this count differently.
    boolean fieldsExpire =
        counts.number("subexpiry") + counts.number("keys_with_volatile_items") > 0;
    new Copier(source, target, tally, fieldsExpire).copyAll();
  }

  private static boolean nothingWasEvicted(List<Info> before, List<Info> after, Terminal terminal) {
    long evicted = evictions(after) - evictions(before);
    if (evicted > 0) {
      terminal.remark(
          Text.count(evicted, "key")
              + " had to be evicted meanwhile; raise --maxmemory to keep all");
    }
    return evicted <= 0;
  }

  private static long evictions(List<Info> nodes) {
    return nodes.stream().mapToLong(info -> info.number("evicted_keys")).sum();
  }
}

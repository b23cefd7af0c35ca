package io.holdfast.ops.export;

import static java.nio.file.StandardCopyOption.ATOMIC_MOVE;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;

import io.holdfast.node.rdb.Dialect;
import io.holdfast.node.rdb.RdbVersion;
import io.holdfast.node.rdb.RdbWriter;
import io.holdfast.ops.admin.Cluster;
import io.holdfast.ops.admin.ClusterVerb;
import io.holdfast.ops.admin.Consent;
import io.holdfast.ops.backup.ShardSnapshot;
import io.holdfast.ops.load.Destination;
import io.holdfast.ops.terminal.Failure;
import io.holdfast.ops.terminal.Terminal;
import io.holdfast.ops.terminal.Text;
import io.holdfast.protocol.Address;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "export",
    description = "Write every key and function to a file that Redis or Valkey loads.")
@SuppressWarnings("NullAway.Init") // Picocli sets them.
public final class ExportVerb extends ClusterVerb {
  @Parameters(paramLabel = "FILE", description = "The RDB file to write.")
  Path path;

  @Option(
      names = "--from",
      paramLabel = "HOST:PORT",
      description = "A stand-alone node to export, instead of the cluster of --sentinels.")
  @Nullable Address from;

  @Option(
      names = "--for",
      paramLabel = "SERVER",
      defaultValue = "valkey",
      description = "valkey or redis, for data that the two store differently, such as field TTLs.")
  Dialect dialect;

  @Mixin Consent consent;

  @Override
  protected boolean run(Cluster cluster, Terminal terminal, Map<String, String> environment)
      throws IOException, InterruptedException {
    Destination servers = Destination.of(cluster, from);
    if (!servers.isHoldfast()) {
      throw new Failure(from + " is not a Holdfast node");
    }
    if (Files.exists(path)) {
      consent.require(terminal, path + " exists, and will be replaced.");
    }
    Path directory = Objects.requireNonNull(path.toAbsolutePath().getParent());
    Path unfinished = Files.createTempFile(directory, "export", ".part");
    List<ShardSnapshot> shards = List.of();
    try (FileChannel channel = FileChannel.open(unfinished, READ, WRITE);
        var file = new RdbWriter(channel, dialect)) {
      shards = ShardSnapshot.ofEveryShard(servers, "DUMP");
      long keys = write(shards, file, terminal);
      RdbVersion version = file.finish();
      channel.force(true);
      Files.move(unfinished, path, ATOMIC_MOVE);
      terminal.print(
          "Wrote %s to %s (%s), in RDB version %d, which %s."
              .formatted(
                  Text.count(keys, "key"),
                  Text.printable(path.toString()),
                  Text.bytes(channel.size()),
                  version.number(),
                  readers(version)));
      return true;
    } catch (UncheckedIOException e) {
      throw new Failure("the export broke off (" + e.getMessage() + "); run it again", e);
    } finally {
      shards.forEach(ShardSnapshot::close);
      Files.deleteIfExists(unfinished);
    }
  }

  /** The shards take turns, since each gives up a snapshot that is not read. */
  private static long write(List<ShardSnapshot> shards, RdbWriter file, Terminal terminal)
      throws InterruptedException {
    long expected = shards.stream().mapToLong(ShardSnapshot::expectedKeys).sum();
    Deque<ShardExport> turns = new ArrayDeque<>();
    shards.forEach(shard -> turns.add(new ShardExport(shard, file, turns.isEmpty())));
    List<ShardExport> all = List.copyOf(turns);
    long keys = 0;
    while (!turns.isEmpty()) {
      ShardExport shard = turns.remove();
      if (shard.step()) {
        turns.add(shard);
      }
      keys = all.stream().mapToLong(ShardExport::keys).sum();
      terminal.progress(keys, expected, Text.count(keys, "key"));
    }
    terminal.progress("");
    return keys;
  }

  private static String readers(RdbVersion version) {
    return switch (version.number()) {
      case 6 -> "Redis 2.8 and later, and Valkey, load";
      case 10 -> "Redis 7.0 and later, and Valkey, load";
      case 11 -> "Redis 7.2 and later, and Valkey, load";
      case 12 -> "Redis 7.4 and later loads";
      default ->
          version.suits(Dialect.VALKEY) ? "Valkey 9 and later loads" : "Redis 8.8 and later loads";
    };
  }
}

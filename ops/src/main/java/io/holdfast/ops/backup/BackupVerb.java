package io.holdfast.ops.backup;

import static java.nio.file.StandardOpenOption.TRUNCATE_EXISTING;
import static java.nio.file.StandardOpenOption.WRITE;

import io.holdfast.client.ServerException;
import io.holdfast.ops.admin.Cluster;
import io.holdfast.ops.admin.ClusterVerb;
import io.holdfast.ops.load.Destination;
import io.holdfast.ops.terminal.Failure;
import io.holdfast.ops.terminal.Terminal;
import io.holdfast.ops.terminal.Text;
import io.holdfast.protocol.Address;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletionService;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorCompletionService;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.zip.CRC32C;
import java.util.zip.CheckedOutputStream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/**
 * Saves a {@link ShardSnapshot} of each shard. If one breaks off, as in a failover, all begin
 * again.
 */
@Command(
    name = "backup",
    description = "Save every shard, with users, scripts and shared settings, in a new directory.")
@SuppressWarnings("NullAway.Init") // Picocli sets it.
public final class BackupVerb extends ClusterVerb {
  private static final long REDRAW_MILLIS = 100;
  private static final int MOST_DOWNLOADS = 5;

  @Parameters(paramLabel = "DIR", description = "A directory that is empty or does not exist yet.")
  Path dir;

  @Option(
      names = "--from",
      paramLabel = "HOST:PORT",
      description = "A stand-alone node to save, instead of the cluster of --sentinels.")
  @Nullable Address from;

  @Override
  protected boolean run(Cluster cluster, Terminal terminal, Map<String, String> environment)
      throws IOException, InterruptedException {
    long began = System.nanoTime();
    Destination servers = Destination.of(cluster, from);
    if (!servers.isHoldfast()) {
      throw new Failure(from + " is not a Holdfast node");
    }
    UsersAndSettings shared = UsersAndSettings.of(servers);
    long memory = servers.survey().stream().mapToLong(info -> info.number("used_memory")).sum();
    Manifest manifest;
    try (BackupDirectory target = BackupDirectory.claim(dir)) {
      manifest = download(servers, target, shared, memory, terminal);
      target.finish(manifest);
    } finally {
      terminal.progress("");
    }
    terminal.print(
        "Saved %s of %s and %s in %s: %s in %s."
            .formatted(
                Text.count(manifest.keys(), "key"),
                Text.count(manifest.parts().size(), "shard"),
                Text.count(shared.users().size(), "user"),
                Text.printable(dir.toString()),
                Text.bytes(manifest.bytes()),
                Text.duration(Duration.ofNanos(System.nanoTime() - began))));
    record(servers.cluster(), manifest, terminal);
    return true;
  }

  private static Manifest download(
      Destination servers,
      BackupDirectory target,
      UsersAndSettings shared,
      long memory,
      Terminal terminal)
      throws IOException, InterruptedException {
    for (int attempt = 1; ; attempt++) {
      List<ShardSnapshot> shards = ShardSnapshot.ofEveryShard(servers);
      try {
        return new Manifest(
            shards.stream().mapToLong(ShardSnapshot::takenAt).min().orElseThrow(),
            shards.stream().mapToInt(ShardSnapshot::level).max().orElseThrow(),
            memory,
            shared,
            saveAll(shards, target, terminal));
      } catch (UncheckedIOException e) {
        if (attempt == MOST_DOWNLOADS) {
          throw new Failure("the backup broke off " + attempt + " times: " + e.getMessage(), e);
        }
        terminal.progress("");
        terminal.remark("starting the backup again: " + e.getMessage());
      }
    }
  }

  /** All at once, since a master's writers pay for its snapshot until it has been read. */
  private static List<Manifest.Part> saveAll(
      List<ShardSnapshot> shards, BackupDirectory target, Terminal terminal)
      throws IOException, InterruptedException {
    long expected = shards.stream().mapToLong(ShardSnapshot::expectedKeys).sum();
    try (ExecutorService threads = Executors.newCachedThreadPool()) {
      CompletionService<Manifest.Part> ended = new ExecutorCompletionService<>(threads);
      List<Future<Manifest.Part>> parts = new ArrayList<>();
      try {
        for (ShardSnapshot shard : shards) {
          Path file = target.part(parts.size());
          parts.add(ended.submit(() -> save(shard, file)));
        }
        for (int left = shards.size(); left > 0; ) {
          Future<Manifest.Part> part = ended.poll(REDRAW_MILLIS, TimeUnit.MILLISECONDS);
          if (part != null) {
            part.get();
            left--;
          }
          long saved =
              shards.stream()
                  .flatMap(shard -> shard.keys().stream())
                  .mapToLong(Long::longValue)
                  .sum();
          terminal.progress(saved, expected, Text.count(saved, "key"));
        }
        return parts.stream().map(Future::resultNow).toList();
      } catch (ExecutionException e) {
        throw e.getCause() instanceof RuntimeException cause ? cause : new IllegalStateException(e);
      } finally {
        shards.forEach(ShardSnapshot::close);
      }
    }
  }

  /** A fault of the disk is a {@link Failure}, since another attempt would not mend it. */
  private static Manifest.Part save(ShardSnapshot shard, Path path) throws InterruptedException {
    try (FileChannel file = FileChannel.open(path, WRITE, TRUNCATE_EXISTING)) {
      CheckedOutputStream out =
          new CheckedOutputStream(Channels.newOutputStream(file), new CRC32C());
      for (byte[] bytes; (bytes = shard.next()) != null; ) {
        out.write(bytes);
      }
      file.force(true);
      return new Manifest.Part(
          shard.shard(), shard.slots(), shard.keys(), file.size(), out.getChecksum().getValue());
    } catch (IOException e) {
      throw new Failure("cannot write " + path + ": " + Text.reason(e), e);
    }
  }

  /** The backup is whole by now, so a cluster that cannot take note does not fail it. */
  private static void record(Optional<Cluster> cluster, Manifest manifest, Terminal terminal)
      throws InterruptedException {
    try {
      if (cluster.isPresent()) {
        cluster.get().order(List.of("HOLDFAST", "BACKED-UP", manifest.takenAt()));
      }
    } catch (ServerException | UncheckedIOException | Failure e) {
      terminal.remark("the sentinels have not recorded the time of this backup: " + e.getMessage());
    }
  }
}

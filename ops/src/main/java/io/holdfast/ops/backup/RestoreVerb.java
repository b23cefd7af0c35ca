package io.holdfast.ops.backup;

import io.holdfast.ops.admin.Cluster;
import io.holdfast.ops.admin.ClusterVerb;
import io.holdfast.ops.admin.Consent;
import io.holdfast.ops.admin.Info;
import io.holdfast.ops.load.CommandBuffer;
import io.holdfast.ops.load.Destination;
import io.holdfast.ops.load.Loader;
import io.holdfast.ops.load.Marks;
import io.holdfast.ops.terminal.Failure;
import io.holdfast.ops.terminal.Terminal;
import io.holdfast.ops.terminal.Text;
import io.holdfast.protocol.Address;
import io.holdfast.protocol.resp.Resp;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/**
 * Checks every file, empties the destination, and has a {@link Loader} put each key where it
 * belongs there. Nothing expires during a load, so the counts at its end must match exactly.
 */
@Command(name = "restore", description = "Replace the keys of a running cluster with a backup's.")
@SuppressWarnings("NullAway.Init") // Picocli sets them.
public final class RestoreVerb extends ClusterVerb {
  private static final int MOST_OPEN_FILES = 64;

  /** Before any expiry time, as when a node loads a snapshot. */
  private static final long DAWN = 0;

  @Parameters(paramLabel = "DIR", description = "A directory that holdfast backup wrote.")
  Path dir;

  @Option(
      names = "--into",
      paramLabel = "HOST:PORT",
      description = "A stand-alone node to fill, instead of the cluster of --sentinels.")
  @Nullable Address into;

  @Mixin Consent consent;

  private long bytesDone;

  @Override
  protected boolean run(Cluster cluster, Terminal terminal, Map<String, String> environment)
      throws IOException, InterruptedException {
    Manifest manifest = Manifest.read(dir);
    try {
      check(manifest, terminal);
      terminal.print(
          "The backup of %s is whole, and has %s."
              .formatted(manifest.time(), Text.count(manifest.keys(), "key")));
      Destination servers = Destination.of(cluster, into);
      if (!servers.isHoldfast()) {
        throw new Failure(into + " is not a Holdfast node");
      }
      UsersAndSettings present = UsersAndSettings.of(servers);
      ask(manifest, servers, present, terminal);
      boolean hasEveryKey = restoreKeys(manifest, servers, terminal);
      return manifest.shared().restore(servers, present, terminal) && hasEveryKey;
    } finally {
      terminal.progress("");
    }
  }

  private void check(Manifest manifest, Terminal terminal) throws IOException {
    long total = manifest.bytes();
    for (int i = 0; i < manifest.parts().size(); i++) {
      try (ShardFile file = open(manifest, i)) {
        file.check(bytes -> advance(bytes, total, "checking", terminal));
      }
    }
    terminal.progress("");
    bytesDone = 0;
  }

  private void ask(
      Manifest manifest, Destination servers, UsersAndSettings present, Terminal terminal)
      throws InterruptedException {
    Marks.resumable(servers); // A cluster that cannot take a load says so before it is emptied.
    List<Info> masters = servers.survey();
    List<String> losses = new ArrayList<>();
    long keys = masters.stream().mapToLong(Info::keys).sum();
    if (keys > 0) {
      losses.add("This deletes the " + Text.count(keys, "key") + " that Holdfast holds now.");
    }
    if (servers.askEach(node -> node.tryCall("FUNCTION", "LIST")).stream()
        .anyMatch(reply -> !(reply instanceof Resp.Err) && !reply.asList().isEmpty())) {
      losses.add("Its functions are replaced by the backup's.");
    }
    List<String> users = manifest.shared().usersReplacedIn(present);
    if (!users.isEmpty()) {
      losses.add("These users get the backup's rules: " + String.join(", ", users) + ".");
    }
    long room = sum(masters, "maxmemory");
    if (manifest.memory() > room) {
      losses.add(
          "The data took %s and there is room for %s, so some keys may not fit."
              .formatted(Text.bytes(manifest.memory()), Text.bytes(room)));
    }
    if (!losses.isEmpty()) {
      consent.require(terminal, String.join(" ", losses));
    }
  }

  private boolean restoreKeys(Manifest manifest, Destination servers, Terminal terminal)
      throws IOException, InterruptedException {
    long began = System.nanoTime();
    servers.askEach(node -> node.call("FUNCTION", "FLUSH"));
    try (Loader loader = Loader.into(servers)) {
      CommandBuffer command = new CommandBuffer();
      command.begin("FLUSHALL").addTo(loader, 0, Loader.EVERY_SHARD);
      loader.finish();
      long evictedBefore = sum(servers.survey(), "evicted_keys");
      loader.runAt(DAWN);
      load(manifest, loader, command, terminal);
      loader.finish();
      terminal.progress("");

      List<Info> after = servers.survey();
      if (!countsMatch(manifest, after, sum(after, "evicted_keys") - evictedBefore, terminal)) {
        return false;
      }
    }
    terminal.print(
        "Restored %s in %s."
            .formatted(
                Text.count(manifest.keys(), "key"),
                Text.duration(Duration.ofNanos(System.nanoTime() - began))));
    return true;
  }

  private void load(Manifest manifest, Loader loader, CommandBuffer command, Terminal terminal)
      throws IOException {
    long total = manifest.bytes();
    Set<ByteBuffer> keyless = new HashSet<>();
    Deque<ShardFile> files = new ArrayDeque<>();
    try {
      for (int next = 0; next < manifest.parts().size() || !files.isEmpty(); ) {
        if (next < manifest.parts().size() && files.size() < MOST_OPEN_FILES) {
          files.add(open(manifest, next++));
        }
        ShardFile file = files.element();
        long before = file.bytesRead();
        if (file.loadSome(loader, command, keyless)) {
          files.add(files.remove());
        } else {
          files.remove().close();
        }
        advance(file.bytesRead() - before, total, "restoring", terminal);
      }
    } finally {
      for (ShardFile file : files) {
        file.close();
      }
    }
  }

  private static boolean countsMatch(
      Manifest manifest, List<Info> masters, long evicted, Terminal terminal) {
    Map<Integer, Long> held = new TreeMap<>();
    masters.forEach(
        master -> master.keysByDatabase().forEach((db, keys) -> held.merge(db, keys, Long::sum)));
    Map<Integer, Long> saved = manifest.keysByDatabase();
    Set<Integer> databases = new TreeSet<>(saved.keySet());
    databases.addAll(held.keySet());
    databases.removeIf(db -> held.getOrDefault(db, 0L).equals(saved.getOrDefault(db, 0L)));
    for (int db : databases) {
      terminal.remark(
          "database %d holds %s, and the backup has %s"
              .formatted(
                  db,
                  Text.count(held.getOrDefault(db, 0L), "key"),
                  Text.number(saved.getOrDefault(db, 0L))));
    }
    if (evicted > 0) {
      terminal.remark(
          Text.count(evicted, "key")
              + " had to be evicted; raise --maxmemory or add a shard, and restore again");
    } else if (!databases.isEmpty()) {
      terminal.remark("other clients may have written meanwhile; stop them, and restore again");
    }
    return databases.isEmpty() && evicted <= 0;
  }

  private ShardFile open(Manifest manifest, int part) throws IOException {
    return new ShardFile(Manifest.fileOf(dir, part), manifest.parts().get(part));
  }

  private void advance(long bytes, long total, String activity, Terminal terminal) {
    bytesDone += bytes;
    terminal.progress(bytesDone, total, activity);
  }

  private static long sum(List<Info> masters, String field) {
    return masters.stream().mapToLong(info -> info.number(field)).sum();
  }
}

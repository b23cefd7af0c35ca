package io.holdfast.ops.dev;

import io.holdfast.ops.terminal.Failure;
import io.holdfast.ops.terminal.Terminal;
import io.holdfast.protocol.Credentials;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The processes of {@code dev} and their directory. Closing it ends them all. */
final class Children implements AutoCloseable {
  private static final Duration STOP_PATIENCE = Duration.ofSeconds(30);

  /** Any other setting meant for one server would make these collide. */
  private static final Set<String> INHERITED =
      Set.of(
          "HOLDFAST_JAVA_OPTS",
          "HOLDFAST_LOG_LEVEL",
          "HOLDFAST_DOWN_AFTER",
          "HOLDFAST_THREADS",
          "HOLDFAST_MAXCLIENTS",
          "HOLDFAST_MAXMEMORY_POLICY",
          "HOLDFAST_NOTIFY_KEYSPACE_EVENTS");

  private static final String UNUSED =
      "HOLDFAST_(.*PORT|BIND|ANNOUNCE|SHARD|STANDBY|MEMCACHED_OPEN|TLS_.*)";

  private final List<Child> children = new ArrayList<>();
  private final Map<String, String> environment;
  private final Terminal terminal;
  private final String launcher;
  private final boolean keep;
  private final Path home;

  /** With no {@code dir}, the data lives in a temporary one that goes when they do. */
  Children(
      @Nullable Path dir, Map<String, String> inherited, Credentials credentials, Terminal terminal)
      throws IOException {
    this.terminal = terminal;
    launcher = System.getProperty("holdfast.launcher", "");
    if (launcher.isEmpty()) {
      throw new Failure("dev starts its processes with the holdfast script, so run it with that");
    }
    inherited.keySet().stream()
        .filter(name -> name.matches(UNUSED))
        .sorted()
        .forEach(name -> terminal.remark("dev does not use " + name));
    environment = new HashMap<>(inherited);
    environment
        .keySet()
        .removeIf(name -> name.startsWith("HOLDFAST_") && !INHERITED.contains(name));
    environment.put("HOLDFAST_PASSWORD", credentials.password());
    environment.put("HOLDFAST_CLUSTER_SECRET", credentials.secret());
    environment.put("HOLDFAST_CLASSPATH", System.getProperty("java.class.path"));
    environment.put("JAVA_HOME", System.getProperty("java.home"));
    keep = dir != null;
    home = dir == null ? Files.createTempDirectory("holdfast-dev-") : Files.createDirectories(dir);
  }

  Path home() {
    return home;
  }

  List<Child> all() {
    return children;
  }

  void start(List<ChildSpec> specs) throws IOException {
    for (ChildSpec spec : specs) {
      children.add(new Child(spec, launcher, home, environment));
    }
  }

  /** Last started, first stopped: the nodes need their sentinels to hand over and save. */
  @Override
  public void close() throws IOException {
    try {
      for (Child child : children.reversed()) {
        if (!keep) {
          child.kill();
        } else if (!child.stop(STOP_PATIENCE)) {
          terminal.remark(child.name() + " did not stop in time, and was killed");
        }
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new Failure("interrupted while stopping the cluster", e);
    }
    if (!keep) {
      try (Stream<Path> files = Files.walk(home)) {
        for (Path file : files.sorted(Comparator.reverseOrder()).toList()) {
          Files.delete(file);
        }
      }
    }
  }
}

package io.holdfast.ops.dev;

import io.holdfast.ops.admin.Cluster;
import io.holdfast.ops.config.Secrets;
import io.holdfast.ops.config.Size;
import io.holdfast.ops.terminal.Signals;
import io.holdfast.ops.terminal.Terminal;
import io.holdfast.ops.terminal.Verb;
import io.holdfast.protocol.cluster.Durability;
import io.holdfast.sentinel.control.Status;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Future;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    name = "dev",
    description = "Run a whole cluster on this machine, to try it or to test with.")
@SuppressWarnings("NullAway.Init") // Picocli sets the defaults.
public final class DevVerb implements Verb {

  @Option(
      names = "--shards",
      paramLabel = "N",
      defaultValue = "1",
      description = "Number of shards.")
  int shards;

  @Option(
      names = "--replicas",
      paramLabel = "N",
      defaultValue = "2",
      description = "Replicas of each master.")
  int replicas;

  @Option(
      names = "--port-offset",
      paramLabel = "N",
      defaultValue = "0",
      description = "Added to every port, to run beside a Redis or another cluster.")
  int portOffset;

  @Option(names = "--memcached", description = "Give each node a memcached port, from 11211 up.")
  boolean memcached;

  @Option(
      names = "--dir",
      paramLabel = "DIR",
      description = "Keep data and logs here between runs. Otherwise they go when dev ends.")
  @Nullable Path dir;

  @Option(
      names = "--maxmemory",
      paramLabel = "SIZE",
      defaultValue = "1gb",
      description = "Memory for each node's data.")
  Size maxmemory;

  @Option(
      names = "--durability",
      paramLabel = "LEVEL",
      defaultValue = "log",
      description = "What a write waits for: memory (a pure cache), log (on disk) or flush.")
  Durability durability;

  @Mixin Secrets secrets;

  @Override
  public boolean run(Terminal terminal, Map<String, String> environment)
      throws IOException, InterruptedException {
    var plan = new Plan(shards, replicas, portOffset, maxmemory, durability, memcached);
    var cluster = new Cluster(plan.group().list(), secrets.credentials(environment));
    plan.checkPorts();
    Future<?> stop = Signals.stopRequest();
    try (var children = new Children(dir, environment, cluster.credentials(), terminal)) {
      var supervision = new Supervision(cluster, children, terminal, stop);
      Optional<Status> ready = supervision.start(plan);
      if (ready.isPresent()) {
        new Welcome(terminal, plan, children).print(ready.get());
        supervision.supervise(ready.get().lastEvent());
      }
      terminal.print("");
      terminal.print(dir == null ? "Stopping." : "Stopping, and saving the data in " + dir + ".");
    }
    return true;
  }
}

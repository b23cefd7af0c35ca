package io.holdfast.ops.server;

import static io.holdfast.node.memory.ProcessMemory.JVM_BYTES;

import io.holdfast.node.Node;
import io.holdfast.node.NodeConfig;
import io.holdfast.node.memory.ProcessMemory;
import io.holdfast.node.store.EvictionPolicy;
import io.holdfast.ops.config.Addresses;
import io.holdfast.ops.config.Clearable;
import io.holdfast.ops.config.Port;
import io.holdfast.ops.config.Size;
import io.holdfast.ops.terminal.Failure;
import io.holdfast.ops.terminal.Terminal;
import io.holdfast.ops.terminal.Text;
import io.holdfast.ops.web.NodeSite;
import io.holdfast.protocol.Credentials;
import io.holdfast.protocol.cluster.Durability;
import java.io.IOException;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(name = "node", description = "Run a cache node, in a cluster or on its own.")
@SuppressWarnings("NullAway.Init") // Picocli sets the defaults.
public final class NodeVerb extends ServerVerb {
  private static final long MB = 1 << 20;

  @Option(
      names = "--port",
      paramLabel = "PORT",
      defaultValue = "6379",
      description = "Port for Redis clients, replicas and sentinels.")
  Port port;

  @Option(
      names = "--cluster-port",
      paramLabel = "PORT",
      description = "Port for Redis Cluster clients, in a cluster. --port + 1000 unless given.")
  @Nullable Port clusterPort;

  @Mixin ClientSettings clients;

  @Option(
      names = "--dir",
      paramLabel = "DIR",
      description = "Directory for this node's identity, snapshot and log. Required.")
  @Nullable Path dir;

  @Option(
      names = "--maxmemory",
      paramLabel = "SIZE",
      description =
          "Memory for items and their index. 1gb unless given, or less in a small container. 0 is the"
              + " most that the host allows.")
  @Nullable Size maxmemory;

  @Option(
      names = "--maxmemory-policy",
      paramLabel = "POLICY",
      defaultValue = "allkeys-lru",
      description = "What goes when memory is full: ${COMPLETION-CANDIDATES}.")
  EvictionPolicy policy;

  @Option(
      names = "--durability",
      paramLabel = "LEVEL",
      defaultValue = "log",
      description = "What a write waits for: memory (a pure cache), log (on disk) or flush.")
  Durability durability;

  @Option(
      names = "--notify-keyspace-events",
      paramLabel = "CLASSES",
      description =
          "Keyspace notifications to send, in Redis's letters, such as Ex. None unless given.")
  @Nullable Clearable keyspaceEvents;

  @Option(
      names = "--sentinels",
      paramLabel = "HOST:PORT,...",
      description = "The sentinels of the cluster to join. Without them the node stands alone.")
  @Nullable Addresses sentinels;

  @Option(
      names = "--shard",
      paramLabel = "NAME",
      description = "The shard to join, which is its master name to Sentinel clients.")
  @Nullable String shard;

  @Option(
      names = "--standby",
      description =
          "Be a replica that writes never wait for, promoted only by handover or by force.")
  boolean standby;

  @Override
  Port port() {
    return port;
  }

  @Override
  Running start(Credentials credentials, Terminal terminal) throws IOException {
    if (dir == null) {
      throw new Failure("a node needs --dir; see holdfast node --help");
    }
    NodeConfig.Builder config =
        clients
            .applyTo(NodeConfig.in(dir))
            .port(port.number())
            .clusterPort(clusterPort == null ? 0 : clusterPort.number())
            .bind(bind, announce)
            .credentials(credentials)
            .maxMemory(memory(terminal))
            .policy(policy)
            .durability(durability)
            .keyspaceEvents(keyspaceEvents == null ? "" : keyspaceEvents.text());
    if (sentinels != null && shard != null) {
      config.join(sentinels.list(), checked(shard), standby);
    } else if (sentinels != null || shard != null || standby) {
      throw new Failure("to join a cluster, a node needs both --sentinels and --shard");
    } else if (clusterPort != null) {
      throw new Failure("--cluster-port needs --sentinels and --shard");
    }
    // Without a full collection here, the first pauses under load would copy all that starting
    // made.
    Node node = Node.start(config.build(), System::gc);
    return new Running(node, node.stopped(), new NodeSite(node), node::prepareToStop);
  }

  /** Sentinel clients split events at spaces, and INFO lines at commas and equals signs. */
  private static String checked(String shard) {
    if (!shard.matches("[\\w.-]{1,64}")) {
      throw new Failure(
          "--shard '" + shard + "' must be up to 64 letters, digits, dots, dashes and underscores");
    }
    return shard;
  }

  private long memory(Terminal terminal) {
    long limit = ProcessMemory.limit();
    if (maxmemory == null) {
      return defaultMemory(limit);
    }
    if (maxmemory.bytes() == 0) {
      return ProcessMemory.mostForData(limit);
    }
    if (maxmemory.bytes() + JVM_BYTES > limit) {
      terminal.remark(
          "--maxmemory %s and %s for the JVM exceed the %s here; a full node may be killed"
              .formatted(Text.bytes(maxmemory.bytes()), Text.bytes(JVM_BYTES), Text.bytes(limit)));
    }
    return maxmemory.bytes();
  }

  static long defaultMemory(long limit) {
    return Math.min(ProcessMemory.mostForData(limit), 1024 * MB);
  }
}

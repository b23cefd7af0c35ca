package io.holdfast.ops.server;

import io.holdfast.node.NodeConfig;
import io.holdfast.node.server.UnixSocket;
import io.holdfast.ops.config.Clearable;
import io.holdfast.ops.config.Port;
import io.holdfast.ops.config.Values;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The settings that a node and a proxy share: how they meet their clients. */
final class ClientSettings {
  private static final int MOST_DEFAULT_THREADS = 8;

  @Option(
      names = "--memcached-port",
      paramLabel = "PORT",
      description = "Port for memcached clients. Off unless given.")
  @Nullable Port memcachedPort;

  @Option(
      names = "--memcached-open",
      description =
          "Admit memcached clients without the password. Whoever reaches that port can then read,"
              + " change and flush database 0.")
  boolean memcachedOpen;

  @Option(
      names = "--unixsocket",
      paramLabel = "PATH",
      description =
          "A Unix socket for Redis clients, beside --port. It needs the password, but has no TLS.")
  @Nullable Clearable unixSocket;

  @Option(
      names = "--unixsocketperm",
      paramLabel = "MODE",
      defaultValue = UnixSocket.USUAL_MODE,
      description = "The Unix socket's permissions, in octal. 660 admits the server's group.")
  String unixSocketMode = UnixSocket.USUAL_MODE;

  @Option(
      names = "--threads",
      paramLabel = "N",
      description = "Threads that serve clients. One per core, up to 8, unless given.")
  @Nullable Integer threads;

  @Option(
      names = "--maxclients",
      paramLabel = "N",
      defaultValue = "" + NodeConfig.USUAL_CLIENTS,
      description =
          "Clients served at once, on all ports. The cluster's own links are let in beyond it.")
  int maxClients;

  NodeConfig.Builder applyTo(NodeConfig.Builder config) {
    int cores = Runtime.getRuntime().availableProcessors();
    return config
        .memcachedPort(memcachedPort == null ? 0 : memcachedPort.number())
        .memcachedOpen(memcachedOpen)
        .unixSocket(
            unixSocket == null || unixSocket.text().isEmpty()
                ? null
                : UnixSocket.of(Values.path(unixSocket.text()), unixSocketMode))
        .maxClients(Math.min(maxClients, NodeConfig.MOST_CLIENTS))
        .threads(Objects.requireNonNullElse(threads, Math.min(cores, MOST_DEFAULT_THREADS)));
  }
}

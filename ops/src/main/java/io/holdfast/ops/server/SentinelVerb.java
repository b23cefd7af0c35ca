package io.holdfast.ops.server;

import io.holdfast.ops.admin.VerdictLog;
import io.holdfast.ops.config.Addresses;
import io.holdfast.ops.config.Port;
import io.holdfast.ops.terminal.Failure;
import io.holdfast.ops.terminal.Terminal;
import io.holdfast.ops.web.SentinelSite;
import io.holdfast.protocol.Credentials;
import io.holdfast.sentinel.Sentinel;
import io.holdfast.sentinel.SentinelConfig;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
    name = "sentinel",
    description = "Run a sentinel, which watches nodes and votes on failovers.")
@SuppressWarnings("NullAway.Init") // Picocli sets the defaults.
public final class SentinelVerb extends ServerVerb {
  private static final int RAFT_PORT_DISTANCE = 1000;

  @Option(
      names = "--port",
      paramLabel = "PORT",
      defaultValue = "26379",
      description = "Port for Redis Sentinel clients, nodes and the operator's verbs.")
  Port port;

  @Option(
      names = "--raft-port",
      paramLabel = "PORT",
      description = "Port for the other sentinels' Raft traffic, if not --port + 1000.")
  @Nullable Port raftPort;

  @Option(
      names = "--dir",
      paramLabel = "DIR",
      description = "Directory for this sentinel's votes and the cluster map. Required.")
  @Nullable Path dir;

  @Option(
      names = "--sentinels",
      paramLabel = "HOST:PORT,...",
      description = "The whole group, this sentinel included. Required.")
  @Nullable Addresses sentinels;

  @Option(
      names = "--down-after",
      paramLabel = "TIME",
      defaultValue = "1s",
      description = "How long a node may be silent before this sentinel votes that it is down.")
  Duration downAfter;

  @Override
  Port port() {
    return port;
  }

  @Override
  Running start(Credentials credentials, Terminal terminal) throws IOException {
    if (dir == null || sentinels == null) {
      throw new Failure("a sentinel needs --dir and --sentinels; see holdfast sentinel --help");
    }
    Sentinel sentinel =
        Sentinel.start(
            new SentinelConfig(
                port.number(),
                port.above(RAFT_PORT_DISTANCE, raftPort, "--raft-port"),
                dir,
                sentinels.list(),
                bind,
                announce,
                downAfter,
                credentials));
    Runnable stopLogging = VerdictLog.follow(sentinel.monitoring()::status);
    return new Running(
        () -> {
          stopLogging.run();
          sentinel.close();
        },
        sentinel.stopped(),
        new SentinelSite(sentinel.monitoring()));
  }
}

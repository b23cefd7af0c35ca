package io.holdfast.ops.server;

import io.holdfast.node.NodeConfig;
import io.holdfast.node.Proxy;
import io.holdfast.ops.admin.Cluster;
import io.holdfast.ops.admin.SentinelChannel;
import io.holdfast.ops.config.Addresses;
import io.holdfast.ops.config.Port;
import io.holdfast.ops.terminal.Failure;
import io.holdfast.ops.terminal.Terminal;
import io.holdfast.ops.web.NodeSite;
import io.holdfast.protocol.Credentials;
import io.holdfast.protocol.Json;
import io.holdfast.protocol.cluster.ClusterMap;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(name = "proxy", description = "Give clients one address for the whole cluster.")
@SuppressWarnings("NullAway.Init") // Picocli sets the defaults.
public final class ProxyVerb extends ServerVerb {
  @Option(
      names = "--port",
      paramLabel = "PORT",
      defaultValue = "6379",
      description = "Port for Redis clients.")
  Port port;

  @Option(
      names = "--sentinels",
      paramLabel = "HOST:PORT,...",
      description = "The sentinels of the cluster. Required.")
  @Nullable Addresses sentinels;

  @Mixin ClientSettings clients;

  @Override
  Port port() {
    return port;
  }

  @Override
  Running start(Credentials credentials, Terminal terminal) throws IOException {
    if (sentinels == null) {
      throw new Failure("a proxy needs --sentinels; see holdfast proxy --help");
    }
    Cluster cluster = new Cluster(sentinels.list(), credentials);
    Proxy proxy =
        Proxy.start(
            clients
                .applyTo(NodeConfig.in(Path.of("")))
                .port(port.number())
                .bind(bind, announce)
                .credentials(credentials)
                .build(),
            sentinels.list());
    SentinelChannel maps =
        new SentinelChannel(
            cluster,
            ClusterMap.CHANNEL,
            sentinel -> List.of(sentinel.call("HOLDFAST", "MAP")),
            json -> proxy.follow(Json.read(json.asBytes(), ClusterMap.class)));
    Closeable both =
        () -> {
          maps.close();
          proxy.close();
        };
    return new Running(both, proxy.stopped(), new NodeSite(proxy.engine(), proxy.condition()));
  }
}

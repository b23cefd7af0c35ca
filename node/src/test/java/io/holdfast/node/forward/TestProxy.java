package io.holdfast.node.forward;

import io.holdfast.client.ServerConnection;
import io.holdfast.node.NodeConfig;
import io.holdfast.node.Proxy;
import io.holdfast.node.TestShard;
import io.holdfast.node.exec.Engine;
import io.holdfast.node.session.Session;
import io.holdfast.protocol.Json;
import io.holdfast.protocol.cluster.ClusterMap;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/** A proxy that learns the map only when the test says so, and so can be made to lag. */
public final class TestProxy implements AutoCloseable {
  private final Proxy proxy;
  private final ServerConnection sentinel;
  private final List<ServerConnection> connections = new ArrayList<>();

  public TestProxy(TestShard cluster) throws IOException {
    proxy =
        Proxy.start(
            NodeConfig.in(Path.of("")).threads(2).build(), List.of(cluster.sentinelAddress()));
    sentinel = cluster.connectToSentinel();
    catchUp();
  }

  public void catchUp() {
    proxy.follow(Json.read(sentinel.call("HOLDFAST", "MAP").asBytes(), ClusterMap.class));
  }

  public int port() {
    return proxy.port();
  }

  Engine engine() {
    return proxy.engine();
  }

  Session session(long id) {
    return proxy.engine().sessions().all().stream().filter(s -> s.id == id).findAny().orElseThrow();
  }

  public ServerConnection connect() {
    connections.add(ServerConnection.open("127.0.0.1", proxy.port(), Duration.ofSeconds(30), null));
    return connections.getLast();
  }

  @Override
  public void close() {
    connections.forEach(ServerConnection::close);
    proxy.close();
  }
}

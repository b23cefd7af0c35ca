package io.holdfast.node;

import io.holdfast.node.config.Parameter;
import io.holdfast.node.control.Identity;
import io.holdfast.node.exec.Engine;
import io.holdfast.node.forward.Routing;
import io.holdfast.node.importing.ImportCommands;
import io.holdfast.node.log.ReplicationLog;
import io.holdfast.node.memcached.Memcached;
import io.holdfast.node.resp.RespProtocol;
import io.holdfast.node.scripting.Scripting;
import io.holdfast.node.server.Listener;
import io.holdfast.node.server.Protocol;
import io.holdfast.node.server.UnixSocket;
import io.holdfast.node.server.Workers;
import io.holdfast.node.session.Entrance;
import io.holdfast.node.state.Clock;
import io.holdfast.node.store.Store;
import io.holdfast.protocol.Binding;
import io.holdfast.protocol.CrashProof;
import io.holdfast.protocol.cluster.FormatLevel;
import io.holdfast.protocol.link.LinkAcceptor;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** What a {@link Node} and a {@link Proxy} both have: a store, commands, workers and ports. */
final class ServerCore {
  final String runId = Identity.randomId();
  final Lifecycle lifecycle;
  final Engine engine;
  final Workers workers;

  private final NodeConfig config;
  private final Listener listener;
  private final Scripting scripting;
  private final Memcached memcached;

  private final ImportCommands imports;
  private int port;
  private int clusterPort;

  ServerCore(NodeConfig config, ReplicationLog log) {
    this.config = config;
    lifecycle = new Lifecycle(CrashProof.of(config.credentials().secret(), runId));
    Store store = new Store(config.maxMemory(), config.threads(), config.policy());
    engine = new Engine(store, new Clock(config.wallClock()), log);
    workers = new Workers(engine, config.threads(), (_, cause) -> lifecycle.fail(cause));
    listener = new Listener(workers, config.credentials(), config.maxClients());
    scripting = new Scripting(engine);
    Commands.install(engine, config);
    imports = new ImportCommands(engine);
    memcached =
        new Memcached(
            engine, workers, config.credentials(), config.memcachedPort(), config.memcachedOpen());
    engine.table().add(lifecycle.family());
    describePorts();
  }

  private void describePorts() {
    var info = engine.info();
    info.add("Server", out -> out.put("run_id", runId));
    info.add("Server", out -> out.put("tcp_port", out.isForClusterPort() ? clusterPort : port));
    info.add("Clients", out -> out.put("maxclients", listener.maxClients()));
    info.add("Clients", out -> config.credentials().infoFields().forEach(out::put));
    var parameters = engine.parameters();
    parameters.add(Parameter.fixed("port", () -> port));
    UnixSocket socket = config.unixSocket();
    parameters.add(Parameter.fixed("unixsocket", () -> socket == null ? "" : socket.path()));
    parameters.add(Parameter.fixed("bind", config::bind));
    parameters.add(
        Parameter.integer(
                "maxclients",
                1,
                NodeConfig.MOST_CLIENTS,
                listener::maxClients,
                listener::setMaxClients)
            .cappedAt(NodeConfig.MOST_CLIENTS));
  }

  /**
   * Opens {@code --port} and, if they are given, {@code --unixsocket} and {@code --memcached-port}.
   */
  void listen(
      Binding binding, Entrance entrance, @Nullable Routing routing, @Nullable LinkAcceptor links)
      throws IOException {
    if (routing != null
        && config.credentials().tls() == null
        && !binding.bind().isLoopbackAddress()) {
      config.credentials().clusterSecret().rehearseTls();
    }
    if (links != null) {
      links.refuseClearWhile(() -> engine.admission().level().allows(FormatLevel.SECOND));
    }
    port = listen(binding, config.port(), resp(entrance, routing, links));
    if (config.unixSocket() != null) {
      listener.listen(config.unixSocket(), resp(entrance, routing, null));
    }
    if (config.memcachedPort() != 0) {
      listener.listen(
          new InetSocketAddress(binding.bind(), config.memcachedPort()),
          memcached.service(routing));
    }
  }

  void listenForClusterClients(Binding binding, int number, Routing routing) throws IOException {
    clusterPort = listen(binding, number, resp(Entrance.CLUSTER, routing, null));
  }

  private int listen(Binding binding, int number, Listener.Service service) throws IOException {
    return listener.listen(new InetSocketAddress(binding.bind(), number), service);
  }

  private Listener.Service resp(
      Entrance entrance, @Nullable Routing routing, @Nullable LinkAcceptor links) {
    Supplier<Protocol> local = () -> new RespProtocol(engine.table());
    return new Listener.Service(
        routing == null ? local : () -> routing.route(local.get(), entrance),
        !config.credentials().hasPassword(),
        RespProtocol.TOO_MANY_CLIENTS,
        links);
  }

  int port() {
    return port;
  }

  int clusterPort() {
    return clusterPort;
  }

  void killScript() {
    scripting.kill();
  }

  void stopListening() {
    listener.close();
  }

  /** Stops the workers, and then frees all that they could touch. */
  void release(@Nullable Routing routing) {
    workers.close();
    if (routing != null) {
      routing.close();
    }
    scripting.close();
    imports.close();
    engine.shardState().popsInDoubt().clear();
    engine.store().close();
    engine.log().close();
  }
}

package io.holdfast.node;

import io.holdfast.node.cluster.Gate;
import io.holdfast.node.command.Clock;
import io.holdfast.node.command.Engine;
import io.holdfast.node.command.Entrance;
import io.holdfast.node.command.cluster.ClusterCommands;
import io.holdfast.node.forward.Routing;
import io.holdfast.node.memcached.Memcached;
import io.holdfast.node.replication.Identity;
import io.holdfast.node.replication.ReplicationCommands;
import io.holdfast.node.replication.SharedSettings;
import io.holdfast.node.replication.Standing;
import io.holdfast.node.resp.RespProtocol;
import io.holdfast.node.scripting.Scripting;
import io.holdfast.node.server.Listener;
import io.holdfast.node.server.Workers;
import io.holdfast.node.store.Store;
import io.holdfast.protocol.Address;
import io.holdfast.protocol.Binding;
import io.holdfast.protocol.CrashProof;
import io.holdfast.protocol.cluster.ClusterMap;
import io.holdfast.protocol.link.LinkDialer;
import java.io.Closeable;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * A node with no data and no shard, so that it forwards everything. To its clients it is a master
 * that stands alone. It is no member of the cluster: its owner tells it each new map.
 */
public final class Proxy implements Closeable {
  private final Lifecycle lifecycle;
  private final Engine engine;
  private final Scripting scripting;
  private final Workers workers;
  private final Listener listener;
  private final Routing routing;
  private final SharedSettings settings;
  private final Memcached memcached;
  private final Condition condition;
  private int port;

  private Proxy(NodeConfig config, List<Address> sentinels) {
    String id = Identity.randomId();
    lifecycle = new Lifecycle(CrashProof.of(config.credentials().secret(), id));
    Store store = new Store(config.maxMemory(), config.threads(), config.policy());
    engine = new Engine(store, new Clock(config.wallClock()), null);
    engine.setGate(new Gate(Gate.Mode.MASTER, Long.MAX_VALUE));
    workers = new Workers(engine, config.threads(), (_, cause) -> lifecycle.fail(cause));
    listener = new Listener(workers, config.credentials(), config.maxClients());
    LinkDialer dialer = new LinkDialer(config.credentials());
    settings =
        new SharedSettings(
            engine.parameters(),
            engine.users(),
            dialer,
            workers.all().getFirst().loop(),
            () -> sentinels);
    engine.parameters().shareWith(settings::change);
    engine.users().keepWith(settings::change);
    routing = new Routing(workers, dialer, id);
    routing.speak(Memcached.FORWARDED);
    scripting = new Scripting(engine);
    Commands.install(engine, config);
    memcached =
        new Memcached(
            engine, workers, config.credentials(), config.memcachedPort(), config.memcachedOpen());
    Standing standing = new Standing(engine, id, null);
    condition = new Condition(engine, workers, standing, this::whyNotReady);
    engine.table().add(lifecycle.family());
    engine.table().add(new ReplicationCommands(standing, null).family());
    engine.table().add(new ClusterCommands(() -> ClusterMap.EMPTY, id).family());
    engine.info().add("Server", out -> out.put("run_id", id));
    engine.info().add("Server", out -> out.put("tcp_port", port));
    engine.info().add("Persistence", out -> out.put("loading", 0));
    engine.info().add("Replication", standing::describe);
  }

  /**
   * Returns once the proxy listens. It has no use for the directory, and its memory only bounds the
   * large requests that are arriving.
   *
   * @throws IOException or IllegalArgumentException with one line for the operator
   */
  public static Proxy start(NodeConfig config, List<Address> sentinels) throws IOException {
    Binding binding = Binding.of(config.bind(), config.announce(), config.credentials(), true);
    Proxy proxy = new Proxy(config, List.copyOf(sentinels));
    try {
      proxy.serve(binding, config);
      return proxy;
    } catch (IOException | RuntimeException e) {
      proxy.close();
      throw e;
    }
  }

  private void serve(Binding binding, NodeConfig config) throws IOException {
    port =
        listener.listen(
            new InetSocketAddress(binding.bind(), config.port()),
            new Listener.Service(
                () -> routing.route(new RespProtocol(engine.table()), Entrance.MASTERS),
                !config.credentials().hasPassword(),
                RespProtocol.TOO_MANY_CLIENTS,
                null));
    if (config.memcachedPort() != 0) {
      listener.listen(
          new InetSocketAddress(binding.bind(), config.memcachedPort()),
          memcached.service(routing));
    }
  }

  /** Takes a map from any sentinel, on any thread. One that is no newer is ignored. */
  public synchronized void follow(ClusterMap map) {
    ClusterMap known = routing.routes().map();
    boolean newer = map.version() > known.version() || !map.clusterId().equals(known.clusterId());
    if (map.founded() && newer && !stopped().isDone()) {
      routing.follow(map);
      settings.fetch(map, !map.clusterId().equals(known.clusterId()));
    }
  }

  private @Nullable String whyNotReady() {
    if (!routing.routes().isKnown()) {
      return "no sentinel has shown it a shard";
    }
    return settings.areKnown() ? null : "no sentinel has sent it the users";
  }

  public int port() {
    return port;
  }

  public Engine engine() {
    return engine;
  }

  public Condition condition() {
    return condition;
  }

  /** Completes when the proxy wants to be closed; exceptionally if it cannot go on. */
  public CompletableFuture<Void> stopped() {
    return lifecycle.stopped();
  }

  @Override
  public synchronized void close() {
    lifecycle.stopped().complete(null);
    listener.close();
    workers.close();
    routing.close();
    scripting.close();
    engine.store().close();
  }
}

package io.holdfast.node;

import io.holdfast.node.cluster.ServingState;
import io.holdfast.node.commands.cluster.ClusterCommands;
import io.holdfast.node.control.ReplicationCommands;
import io.holdfast.node.control.ReplicationStatus;
import io.holdfast.node.control.SharedSettings;
import io.holdfast.node.control.WriteSettings;
import io.holdfast.node.exec.Engine;
import io.holdfast.node.forward.Routing;
import io.holdfast.node.log.ReplicationLog;
import io.holdfast.node.memcached.Memcached;
import io.holdfast.node.server.Workers;
import io.holdfast.node.session.Entrance;
import io.holdfast.protocol.Address;
import io.holdfast.protocol.Binding;
import io.holdfast.protocol.cluster.ClusterMap;
import io.holdfast.protocol.cluster.ClusterSetting;
import io.holdfast.protocol.link.LinkDialer;
import java.io.Closeable;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A node with no data and no shard, so that it forwards everything. To its clients it is a master
 * that stands alone. It is no member of the cluster: its owner tells it each new map.
 */
public final class Proxy implements Closeable {
  private static final Logger LOG = LoggerFactory.getLogger(Proxy.class);

  private final ServerCore core;
  private final Routing routing;
  private final SharedSettings settings;
  private final NodeHealth condition;

  private Proxy(NodeConfig config, List<Address> sentinels) {
    core = new ServerCore(config, new ReplicationLog(0));
    String id = core.runId;
    Engine engine = core.engine;
    Workers workers = core.workers;
    engine.admission().setServingState(new ServingState(ServingState.Mode.MASTER, Long.MAX_VALUE));
    LinkDialer dialer = new LinkDialer(config.credentials());
    settings = new SharedSettings(engine, dialer, workers.all().getFirst().loop(), () -> sentinels);
    settings.ignore(ClusterSetting.MAXMEMORY); // A proxy holds no data.
    engine.parameters().shareWith(settings::change);
    engine.users().keepWith(settings::change);
    routing = new Routing(workers, dialer, id);
    routing.speak(Memcached.FORWARDED);
    ReplicationStatus replication = new ReplicationStatus(engine, id, null);
    condition = new NodeHealth(engine, workers, replication, this::whyNotReady);
    engine.table().add(new ReplicationCommands(replication, null, null).family());
    engine.table().add(new ClusterCommands(() -> ClusterMap.EMPTY, id).family());
    WriteSettings.install(engine, config.durability());
    engine.info().add("Persistence", out -> out.put("loading", 0));
    engine.info().add("Replication", replication::describe);
    routing.describeCluster();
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
      proxy.core.listen(binding, Entrance.MASTERS, proxy.routing, null);
      LOG.info("The proxy is listening on {}", binding.announced(proxy.port()));
      return proxy;
    } catch (IOException | RuntimeException e) {
      proxy.close();
      throw e;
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
    return core.port();
  }

  public Engine engine() {
    return core.engine;
  }

  public NodeHealth condition() {
    return condition;
  }

  /** Completes when the proxy wants to be closed; exceptionally if it cannot go on. */
  public CompletableFuture<Void> stopped() {
    return core.lifecycle.stopped();
  }

  @Override
  public synchronized void close() {
    stopped().complete(null);
    core.stopListening();
    core.release(routing);
  }
}

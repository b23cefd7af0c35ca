package io.holdfast.node;

import io.holdfast.node.cluster.Gate;
import io.holdfast.node.cluster.SnapshotLabel;
import io.holdfast.node.command.Clock;
import io.holdfast.node.command.Engine;
import io.holdfast.node.command.Entrance;
import io.holdfast.node.command.Parameter;
import io.holdfast.node.command.acl.UserFile;
import io.holdfast.node.command.cluster.ClusterCommands;
import io.holdfast.node.forward.Routing;
import io.holdfast.node.log.ReplicationLog;
import io.holdfast.node.memcached.Memcached;
import io.holdfast.node.replication.ClusterAgent;
import io.holdfast.node.replication.Identity;
import io.holdfast.node.replication.ReplicationCommands;
import io.holdfast.node.replication.SlotKeeper;
import io.holdfast.node.replication.Standing;
import io.holdfast.node.resp.RespProtocol;
import io.holdfast.node.scripting.Scripting;
import io.holdfast.node.server.Listener;
import io.holdfast.node.server.Protocol;
import io.holdfast.node.server.Workers;
import io.holdfast.node.snapshot.DigestCommands;
import io.holdfast.node.snapshot.Persistence;
import io.holdfast.node.snapshot.SnapshotCommands;
import io.holdfast.node.store.Store;
import io.holdfast.protocol.Binding;
import io.holdfast.protocol.CrashProof;
import io.holdfast.protocol.DataDirectory;
import io.holdfast.protocol.cluster.NodeInfo;
import io.holdfast.protocol.link.LinkAcceptor;
import io.holdfast.protocol.link.LinkDialer;
import java.io.Closeable;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One cache server, put together and running. */
public final class Node implements Closeable {
  private static final Logger LOG = LoggerFactory.getLogger(Node.class);
  private static final int CLUSTER_PORT_DISTANCE = 1000;

  /** How much of the log a replica can miss and still resume. */
  private static final long LOG_BYTES = 32 << 20;

  private static final Gate ALWAYS_MASTER = new Gate(Gate.Mode.MASTER, Long.MAX_VALUE);

  /** How long closing waits for a handover and for running commands. */
  private static final long CLOSING_SECONDS = 15;

  private final NodeConfig config;
  private final DataDirectory directory;
  private final Identity identity;
  private final Lifecycle lifecycle;
  private final Engine engine;
  private final Scripting scripting;
  private final Memcached memcached;
  private final Workers workers;
  private final Listener listener;
  private final Persistence persistence;
  private final SlotKeeper slots;
  private final Condition condition;
  private final @Nullable Routing routing;
  private final @Nullable ClusterAgent agent;
  private int port;
  private int clusterPort;
  private boolean serving;
  private boolean closed;

  private Node(NodeConfig config, DataDirectory directory) throws IOException {
    this.config = config;
    this.directory = directory;
    identity = new Identity(directory);
    String runId = Identity.randomId();
    lifecycle = new Lifecycle(CrashProof.of(config.credentials().secret(), runId));
    ReplicationLog log = config.inCluster() ? new ReplicationLog(LOG_BYTES) : null;
    Store store = new Store(config.maxMemory(), config.threads(), config.policy());
    engine = new Engine(store, new Clock(config.wallClock()), log);
    workers = new Workers(engine, config.threads(), (_, cause) -> lifecycle.fail(cause));
    listener = new Listener(workers, config.credentials(), config.maxClients());
    persistence =
        new Persistence(engine, workers, directory.path(), identity.member().incarnation());
    slots = new SlotKeeper(engine, workers);
    LinkDialer dialer = new LinkDialer(config.credentials());
    routing = log == null ? null : new Routing(workers, dialer, identity.member().id());
    agent =
        log == null || routing == null
            ? null
            : new ClusterAgent(
                workers, log, slots, directory, identity, dialer, routing::follow, lifecycle::fail);

    Standing standing = new Standing(engine, identity.member().id(), agent);
    condition = new Condition(engine, workers, standing, standing::whyNotReady);
    scripting = new Scripting(engine);
    Commands.install(engine, config);
    memcached =
        new Memcached(
            engine, workers, config.credentials(), config.memcachedPort(), config.memcachedOpen());
    engine.table().add(lifecycle.family());
    engine.table().add(slots.family());
    engine.table().add(new ClusterCommands(standing::map, identity.member().id()).family());
    engine.table().add(new ReplicationCommands(standing, agent).family());
    engine.table().add(new SnapshotCommands(persistence, standing::saveLabel).family());
    engine.table().add(new DigestCommands(workers, () -> standing.saveLabel() != null).family());
    engine.info().add("Server", out -> out.put("run_id", runId));
    engine
        .info()
        .add("Server", out -> out.put("tcp_port", out.isForClusterPort() ? clusterPort : port));
    engine.info().add("Clients", out -> out.put("maxclients", listener.maxClients()));
    engine.parameters().add(Parameter.fixed("port", () -> port));
    engine.parameters().add(Parameter.fixed("bind", config::bind));
    engine
        .parameters()
        .add(
            Parameter.integer(
                "maxclients",
                1,
                NodeConfig.MOST_CLIENTS,
                listener::maxClients,
                listener::setMaxClients));
    engine.info().add("Persistence", persistence::describe);
    engine.info().add("Replication", standing::describe);
  }

  /**
   * Returns once the node listens and has loaded its snapshot.
   *
   * @throws IOException or IllegalArgumentException with one line for the operator
   */
  public static Node start(NodeConfig config) throws IOException {
    Binding binding =
        Binding.of(config.bind(), config.announce(), config.credentials(), config.inCluster());
    DataDirectory directory = DataDirectory.lock(config.dir());
    Closeable unfinished = directory;
    try {
      Node node = new Node(config, directory);
      unfinished = node;
      node.serve(binding);
      return node;
    } catch (IOException | RuntimeException e) {
      unfinished.close();
      throw e;
    }
  }

  private void serve(Binding binding) throws IOException {
    if (agent == null) {
      UserFile.load(directory, engine.users());
    }
    LinkAcceptor links = new LinkAcceptor(config.credentials());
    if (routing != null) {
      routing.speak(Memcached.FORWARDED);
      routing.admitPipes(links);
    }
    port = listen(binding, config.port(), Entrance.PLAIN, agent == null ? null : links);
    if (config.inCluster()) {
      clusterPort = listenForClusterClients(binding);
    }
    if (config.memcachedPort() != 0) {
      listener.listen(
          new InetSocketAddress(binding.bind(), config.memcachedPort()),
          memcached.service(routing));
    }
    Optional<SnapshotLabel> loaded = persistence.load(identity.previousIncarnation());
    condition.serve(links);
    identity.begin();
    serving = true;
    if (agent == null) {
      workers.exclusively(slots::takeAllSlots).join();
      engine.setGate(ALWAYS_MASTER);
      workers.gateChanged();
      return;
    }
    NodeInfo self =
        new NodeInfo(
            identity.member(),
            binding.announced(port),
            clusterPort,
            config.memcachedPort(),
            config.maxMemory(),
            config.standby());
    agent.start(self, config.shard(), config.sentinels(), loaded.orElse(null), links);
  }

  private int listenForClusterClients(Binding binding) throws IOException {
    if (config.clusterPort() != 0 || config.port() == 0) {
      return listen(binding, config.clusterPort(), Entrance.CLUSTER, null);
    }
    try {
      return listen(binding, port + CLUSTER_PORT_DISTANCE, Entrance.CLUSTER, null);
    } catch (IOException | IllegalArgumentException e) {
      LOG.warn("No port for Redis Cluster clients ({}); set --cluster-port", e.getMessage());
      return 0;
    }
  }

  private int listen(Binding binding, int number, Entrance entrance, @Nullable LinkAcceptor links)
      throws IOException {
    Supplier<Protocol> local = () -> new RespProtocol(engine.table());
    Routing router = routing;
    return listener.listen(
        new InetSocketAddress(binding.bind(), number),
        new Listener.Service(
            router == null ? local : () -> router.route(local.get(), entrance),
            !config.credentials().hasPassword(),
            RespProtocol.TOO_MANY_CLIENTS,
            links));
  }

  /** 0 if there is none. */
  public int clusterPort() {
    return clusterPort;
  }

  public int port() {
    return port;
  }

  public Condition condition() {
    return condition;
  }

  public Engine engine() {
    return engine;
  }

  /** Completes when the node wants to be closed; exceptionally if it cannot go on. */
  public CompletableFuture<Void> stopped() {
    return lifecycle.stopped();
  }

  /** Hands over if this is a master, saves a snapshot, and stops. After a failure it only stops. */
  @Override
  public synchronized void close() throws IOException {
    if (closed) {
      return;
    }
    closed = true;
    scripting.kill();
    try {
      if (serving && !lifecycle.hasFailed()) {
        leaveAndSave();
      }
    } finally {
      listener.close();
      if (agent != null) {
        agent.close();
      }
      if (!lifecycle.hasFailed()) {
        releaseData();
      }
      directory.close();
      lifecycle.stopped().complete(null);
    }
  }

  private void leaveAndSave() throws IOException {
    Optional<SnapshotLabel> label;
    try {
      label = bringToRest().orTimeout(CLOSING_SECONDS, TimeUnit.SECONDS).join();
    } catch (CompletionException e) {
      lifecycle.fail(e);
      throw new IOException("stopping without a snapshot: a command is still running", e);
    }
    persistence.awaitSave();
    if (label.isPresent() && lifecycle.saves()) {
      persistence.saveAtShutdown(label.get());
    }
  }

  private CompletableFuture<Optional<SnapshotLabel>> bringToRest() {
    if (agent != null) {
      return agent.leave();
    }
    engine.setGate(new Gate(Gate.Mode.PAUSED, Long.MAX_VALUE));
    return workers.exclusively(_ -> Optional.of(SnapshotLabel.STANDALONE));
  }

  private void releaseData() {
    workers.close();
    if (routing != null) {
      routing.close();
    }
    scripting.close();
    engine.store().close();
    if (engine.log() != null) {
      engine.log().close();
    }
  }
}

package io.holdfast.node;

import io.holdfast.node.acl.UserFile;
import io.holdfast.node.cluster.ClientLease;
import io.holdfast.node.cluster.ServingState;
import io.holdfast.node.cluster.SnapshotLabel;
import io.holdfast.node.commands.cluster.ClusterCommands;
import io.holdfast.node.control.ClusterAgent;
import io.holdfast.node.control.Identity;
import io.holdfast.node.control.ReplicationCommands;
import io.holdfast.node.control.ReplicationStatus;
import io.holdfast.node.exec.Engine;
import io.holdfast.node.forward.Routing;
import io.holdfast.node.log.ReplicationLog;
import io.holdfast.node.memcached.Memcached;
import io.holdfast.node.migration.SlotOwnership;
import io.holdfast.node.server.Workers;
import io.holdfast.node.session.Entrance;
import io.holdfast.node.snapshot.BackupCommands;
import io.holdfast.node.snapshot.DigestCommands;
import io.holdfast.node.snapshot.Persistence;
import io.holdfast.node.snapshot.SnapshotCommands;
import io.holdfast.protocol.Binding;
import io.holdfast.protocol.DataDirectory;
import io.holdfast.protocol.cluster.NodeInfo;
import io.holdfast.protocol.link.LinkAcceptor;
import io.holdfast.protocol.link.LinkDialer;
import java.io.Closeable;
import java.io.IOException;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One cache server, put together and running. */
public final class Node implements Closeable {
  private static final Logger LOG = LoggerFactory.getLogger(Node.class);
  private static final int CLUSTER_PORT_DISTANCE = 1000;

  /** How much of the log a replica can miss and still resume. */
  private static final long LOG_BYTES = 32 << 20;

  private static final ServingState ALWAYS_MASTER =
      new ServingState(ServingState.Mode.MASTER, Long.MAX_VALUE);

  /** How long closing waits for a handover and for running commands. */
  private static final long CLOSING_SECONDS = 15;

  private final NodeConfig config;
  private final DataDirectory directory;
  private final Identity identity;
  private final ServerCore core;
  private final Lifecycle lifecycle;
  private final Engine engine;
  private final Workers workers;
  private final Persistence persistence;
  private final SlotOwnership slots;
  private final NodeHealth condition;
  private final @Nullable Routing routing;
  private final @Nullable ClusterAgent agent;
  private final long lockedAt = System.nanoTime();
  private boolean serving;
  private boolean closed;

  private Node(NodeConfig config, DataDirectory directory) throws IOException {
    this.config = config;
    this.directory = directory;
    identity = new Identity(directory);
    ReplicationLog log = new ReplicationLog(config.inCluster() ? LOG_BYTES : 0);
    core = new ServerCore(config, log);
    lifecycle = core.lifecycle;
    engine = core.engine;
    workers = core.workers;
    persistence =
        new Persistence(engine, workers, directory.path(), identity.member().incarnation());
    slots = new SlotOwnership(engine, workers);
    LinkDialer dialer = new LinkDialer(config.credentials());
    routing = config.inCluster() ? new Routing(workers, dialer, identity.member().id()) : null;
    agent =
        routing == null
            ? null
            : new ClusterAgent(
                workers, log, slots, directory, identity, dialer, routing::follow, lifecycle::fail);

    ReplicationStatus replication = new ReplicationStatus(engine, identity.member().id(), agent);
    condition = new NodeHealth(engine, workers, replication, replication::whyNotReady);
    engine.table().add(slots.family());
    engine.table().add(new ClusterCommands(replication::map, identity.member().id()).family());
    engine.table().add(new ReplicationCommands(replication, agent).family());
    engine.table().add(new SnapshotCommands(persistence, replication::saveLabel).family());
    engine.table().add(new DigestCommands(workers, () -> replication.saveLabel() != null).family());
    engine.table().add(new BackupCommands(workers).family());
    engine.info().add("Persistence", persistence::describe);
    engine.info().add("Replication", replication::describe);
  }

  /**
   * Returns once the node listens and has loaded its snapshot.
   *
   * @throws IOException or IllegalArgumentException with one line for the operator
   */
  public static Node start(NodeConfig config) throws IOException {
    return start(config, () -> {});
  }

  /** The same, with something to do once the node is built and before it has clients. */
  public static Node start(NodeConfig config, Runnable beforeListening) throws IOException {
    Binding binding =
        Binding.of(config.bind(), config.announce(), config.credentials(), config.inCluster());
    DataDirectory directory = DataDirectory.lock(config.dir());
    Closeable unfinished = directory;
    try {
      Node node = new Node(config, directory);
      unfinished = node;
      beforeListening.run();
      node.serve(binding);
      LOG.info(
          "Node {} is listening on {}",
          node.identity.member().id(),
          binding.announced(node.port()));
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
      slots.warmUp();
      routing.speak(Memcached.FORWARDED);
      routing.admitPipes(links);
    }
    core.listen(binding, Entrance.PLAIN, routing, agent == null ? null : links);
    if (routing != null) {
      listenForClusterClients(binding, routing);
    }
    Optional<SnapshotLabel> loaded = persistence.load(identity.previousIncarnation());
    condition.serve(links);
    identity.begin();
    serving = true;
    if (agent == null) {
      workers.atRest(slots::takeAllSlots);
      workers
          .exclusively(
              executor -> {
                engine.shardState().popSettler().putBackAll(executor);
                return true;
              })
          .join();
      awaitEarlierLeases();
      engine.admission().setServingState(ALWAYS_MASTER);
      workers.servingStateChanged();
      return;
    }
    NodeInfo self =
        new NodeInfo(
            identity.member(),
            binding.announced(port()),
            clusterPort(),
            config.memcachedPort(),
            config.maxMemory(),
            config.standby());
    agent.start(self, config.shard(), config.sentinels(), loaded.orElse(null), links);
  }

  /** A near cache that has not noticed the end of the last run may still hold a lease from it. */
  private void awaitEarlierLeases() {
    long until = lockedAt + ClientLease.LONGEST;
    while (identity.previousIncarnation() > 0 && System.nanoTime() < until) {
      LockSupport.parkNanos(until - System.nanoTime());
    }
  }

  private void listenForClusterClients(Binding binding, Routing routing) throws IOException {
    if (config.clusterPort() != 0 || config.port() == 0) {
      core.listenForClusterClients(binding, config.clusterPort(), routing);
      return;
    }
    try {
      core.listenForClusterClients(binding, port() + CLUSTER_PORT_DISTANCE, routing);
    } catch (IOException | IllegalArgumentException e) {
      LOG.warn("No port for Redis Cluster clients ({}); set --cluster-port", e.getMessage());
    }
  }

  /** 0 if there is none. */
  public int clusterPort() {
    return core.clusterPort();
  }

  public int port() {
    return core.port();
  }

  public NodeHealth condition() {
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
    core.killScript();
    try {
      if (serving && !lifecycle.hasFailed()) {
        leaveAndSave();
      }
    } finally {
      core.stopListening();
      if (agent != null) {
        agent.close();
      }
      if (!lifecycle.hasFailed()) {
        core.release(routing);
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
    engine.admission().setServingState(new ServingState(ServingState.Mode.PAUSED, Long.MAX_VALUE));
    return workers.exclusively(_ -> Optional.of(SnapshotLabel.STANDALONE));
  }
}

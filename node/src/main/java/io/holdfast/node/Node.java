package io.holdfast.node;

import io.holdfast.node.acl.UserFile;
import io.holdfast.node.cluster.ClientLease;
import io.holdfast.node.cluster.NodeAction;
import io.holdfast.node.cluster.SnapshotLabel;
import io.holdfast.node.cluster.StoredCopy;
import io.holdfast.node.commands.cluster.ClusterCommands;
import io.holdfast.node.control.ClusterAgent;
import io.holdfast.node.control.DiskActions;
import io.holdfast.node.control.Identity;
import io.holdfast.node.control.MapFile;
import io.holdfast.node.control.ReplicationCommands;
import io.holdfast.node.control.ReplicationStatus;
import io.holdfast.node.control.StandaloneAgent;
import io.holdfast.node.control.WriteSettings;
import io.holdfast.node.disk.CleanStop;
import io.holdfast.node.disk.PersistenceCommands;
import io.holdfast.node.disk.Recovery;
import io.holdfast.node.disk.Storage;
import io.holdfast.node.exec.Engine;
import io.holdfast.node.forward.Routing;
import io.holdfast.node.importing.ForeignFiles;
import io.holdfast.node.log.ReplicationLog;
import io.holdfast.node.memcached.Memcached;
import io.holdfast.node.migration.SlotOwnership;
import io.holdfast.node.server.Workers;
import io.holdfast.node.session.Entrance;
import io.holdfast.node.snapshot.BackupCommands;
import io.holdfast.node.snapshot.DigestCommands;
import io.holdfast.node.snapshot.SnapshotCommands;
import io.holdfast.protocol.Binding;
import io.holdfast.protocol.DataDirectory;
import io.holdfast.protocol.cluster.DiskFault;
import io.holdfast.protocol.cluster.Durability;
import io.holdfast.protocol.cluster.NodeInfo;
import io.holdfast.protocol.link.LinkAcceptor;
import io.holdfast.protocol.link.LinkDialer;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.FileSystemException;
import java.nio.file.Path;
import java.util.Objects;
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

  /** How long closing waits for a handover and for running commands. */
  private static final long CLOSING_SECONDS = 15;

  private final NodeConfig config;
  private final DataDirectory directory;
  private final Identity identity;
  private final ServerCore core;
  private final Lifecycle lifecycle;
  private final Engine engine;
  private final Workers workers;
  private final Storage storage;
  private final Recovery recovery;
  private final DiskActions disk;
  private final WriteSettings settings;
  private final SlotOwnership slots;
  private final NodeHealth condition;
  private final @Nullable Routing routing;
  private final @Nullable ClusterAgent agent;
  private final long lockedAt = System.nanoTime();
  private volatile @Nullable StandaloneAgent alone;
  private volatile boolean serving;
  private boolean prepared;
  private boolean closed;
  private @Nullable IOException unsaved;

  private Node(NodeConfig config, DataDirectory directory) throws IOException {
    this.config = config;
    this.directory = directory;
    identity = new Identity(directory);
    MapFile maps = config.inCluster() ? new MapFile(directory) : null;
    ReplicationLog log = new ReplicationLog(config.inCluster() ? LOG_BYTES : 0);
    core = new ServerCore(config, log);
    lifecycle = core.lifecycle;
    engine = core.engine;
    workers = core.workers;
    Durability durability =
        maps == null ? config.durability() : maps.durability(config.durability());
    storage =
        new Storage(workers, config.disk().apply(directory.path()), identity.member(), durability);
    recovery = new Recovery(storage);
    disk = new DiskActions(storage, recovery, lifecycle::fail);
    settings = WriteSettings.install(engine, durability);
    slots = new SlotOwnership(engine, workers);
    LinkDialer dialer = new LinkDialer(config.credentials());
    routing = config.inCluster() ? new Routing(workers, dialer, identity.member().id()) : null;
    agent =
        routing == null || maps == null
            ? null
            : new ClusterAgent(workers, slots, disk, maps, identity, dialer, routing::follow);

    ReplicationStatus replication = new ReplicationStatus(engine, identity.member().id(), agent);
    condition = new NodeHealth(engine, workers, replication, replication::whyNotReady);
    engine.table().add(slots.family());
    engine.table().add(new ClusterCommands(replication::map, identity.member().id()).family());
    engine.table().add(new ReplicationCommands(replication, agent, storage).family());
    PersistenceCommands persistence =
        new PersistenceCommands(storage, recovery, replication::saveLabel, this::diskFault);
    engine.table().add(persistence.family());
    SnapshotCommands.install(engine);
    engine
        .table()
        .add(
            new DigestCommands(
                    workers, () -> replication.saveLabel() != null && !recovery.isLoading())
                .family());
    engine.table().add(new BackupCommands(workers).family());
    engine.info().add("Persistence", persistence::describe);
    engine.info().add("Replication", replication::describe);
    lifecycle.prepareWith(this::leaveAndSave);
  }

  /**
   * Returns once the node listens. One that stands alone has loaded its files by then, and a member
   * of a cluster goes on to load them.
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
    DataDirectory directory = lock(config.dir());
    ForeignFiles.advice(config.dir()).forEach(LOG::warn);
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

  private static DataDirectory lock(Path dir) throws IOException {
    try {
      return DataDirectory.lock(dir);
    } catch (IOException e) {
      if (e.getCause() instanceof FileSystemException) {
        throw new IOException(
            e.getMessage()
                + ". A node keeps its log there; for a pure cache, use --durability memory and any small writable one, such as a tmpfs",
            e);
      }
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
    if (agent != null) {
      agent.announceStart(config.shard(), config.sentinels(), links);
    }
    StoredCopy files = recovery.inspect(identity.previousIncarnation(), identity.unloggedRun());
    condition.serve(links);
    if (agent == null) {
      serveAlone(files);
      return;
    }
    StoredCopy toLoad = null;
    if (recovery.claim() && files != null) {
      toLoad = identity.beginLoading(files, storage.keepsLog());
    } else {
      identity.begin(storage.keepsLog());
    }
    NodeInfo self =
        new NodeInfo(
            identity.member(),
            binding.announced(port()),
            announced(binding, clusterPort()),
            announced(binding, config.memcachedPort()),
            config.maxMemory(),
            config.standby());
    agent.start(self, config.shard(), config.sentinels(), toLoad, settings, links);
    serving = true;
  }

  /** 0 stands for a port that is not open. */
  private int announced(Binding binding, int other) {
    return other == 0 ? 0 : binding.announced(port(), other).port();
  }

  private void serveAlone(@Nullable StoredCopy files) throws IOException {
    recovery.loadAlone();
    identity.begin(storage.keepsLog());
    workers
        .exclusively(
            executor -> {
              slots.takeAllSlots(executor);
              engine.shardState().popSettler().putBackAll(executor);
              return true;
            })
        .join();
    awaitEarlierLeases();
    alone = new StandaloneAgent(workers, disk, settings, files);
    serving = true;
  }

  private @Nullable DiskFault diskFault() {
    StandaloneAgent standalone = alone;
    if (agent != null) {
      return agent.view().copy().diskFault();
    }
    return standalone == null ? null : standalone.diskFault();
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

  /**
   * Hands over if this is a master, and puts the data on disk. If that fails and there may be no
   * other copy, it returns false, and the node goes on serving.
   */
  public boolean prepareToStop() {
    try {
      leaveAndSave(true, false);
      return true;
    } catch (IOException e) {
      return lifecycle.hasFailed();
    }
  }

  /**
   * Stops, after {@link #prepareToStop} if that has yet to succeed. It stops even if the data
   * cannot be saved, and then throws.
   */
  @Override
  public synchronized void close() throws IOException {
    if (closed) {
      return;
    }
    try {
      leaveAndSave(true, true);
      if (unsaved != null) {
        throw unsaved;
      }
    } finally {
      closed = true;
      core.stopListening();
      if (agent != null) {
        agent.close();
      }
      recovery.cancel();
      storage.close();
      if (!lifecycle.hasFailed()) {
        core.release(routing);
      }
      directory.close();
      lifecycle.stopped().complete(null);
    }
  }

  private synchronized void leaveAndSave(boolean save, boolean force) throws IOException {
    core.killScript();
    if (prepared || closed || !serving || lifecycle.hasFailed()) {
      return;
    }
    if (!storage.keepsLog() && recovery.cancelIfUnused()) {
      prepared = true; // The files are as they were, and the identity says that they are current.
      return;
    }
    NodeAction.Exit exit;
    try {
      exit = bringToRest().orTimeout(CLOSING_SECONDS, TimeUnit.SECONDS).join();
    } catch (CompletionException e) {
      unsaved = new IOException("stopping without saving: a command is still running", e);
      lifecycle.fail(unsaved);
      throw unsaved;
    }
    SnapshotLabel label = exit.label();
    if (label == null) {
      recovery.cancel();
    }
    try {
      new CleanStop(storage).save(save ? label : null);
    } catch (IOException e) {
      if (save && label != null && exit.onlyCopy() && !force) {
        refuseToStop(label, e);
        throw e;
      }
      unsaved = save ? e : null;
    }
    prepared = true;
  }

  private void refuseToStop(SnapshotLabel label, IOException cause) {
    LOG.error(
        "This node does not stop, because it {}. Mend the disk and stop it again, or give up what is not saved with SHUTDOWN NOSAVE",
        cause.getMessage());
    if (agent != null) {
      agent.rejoin(label);
    } else {
      storage.resume(identity.member(), storage.level());
      Objects.requireNonNull(alone).resume();
    }
  }

  private CompletableFuture<NodeAction.Exit> bringToRest() {
    return agent != null
        ? agent.leave()
        : Objects.requireNonNull(alone)
            .pause()
            .thenApply(_ -> new NodeAction.Exit(SnapshotLabel.STANDALONE, true));
  }
}

package io.holdfast.node;

import io.holdfast.node.control.ReplicationStatus;
import io.holdfast.node.exec.Engine;
import io.holdfast.node.exec.Executor;
import io.holdfast.node.memory.Slabs;
import io.holdfast.node.server.Worker;
import io.holdfast.node.server.Workers;
import io.holdfast.node.stats.Rate;
import io.holdfast.node.store.Store;
import io.holdfast.protocol.cluster.NodeFigures;
import io.holdfast.protocol.cluster.NodeFigures.SizeClass;
import io.holdfast.protocol.link.LinkAcceptor;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.TimeUnit;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** How a node is doing, for those who watch it. Any thread may ask, and none waits for a worker. */
public final class NodeHealth {
  private final Engine engine;
  private final Workers workers;
  private final ReplicationStatus replication;
  private final Supplier<@Nullable String> unready;
  private final long startedAt = System.nanoTime();

  NodeHealth(
      Engine engine,
      Workers workers,
      ReplicationStatus replication,
      Supplier<@Nullable String> unready) {
    this.engine = engine;
    this.workers = workers;
    this.replication = replication;
    this.unready = unready;
    engine.info().count("total_net_input_bytes", () -> workers.total(Worker::bytesIn));
    engine.info().count("total_net_output_bytes", () -> workers.total(Worker::bytesOut));
    engine.info().count("rejected_connections", workers::rejectedClients);
    engine.info().add("Stats", replication::describeSyncs);
    describeRate("instantaneous_input_kbps", () -> workers.total(Worker::bytesIn));
    describeRate("instantaneous_output_kbps", () -> workers.total(Worker::bytesOut));
  }

  private void describeRate(String name, LongSupplier bytes) {
    Rate rate = engine.statistics().rateOf(bytes);
    engine
        .info()
        .add(
            "Stats",
            out -> out.put(name, String.format(Locale.ROOT, "%.2f", rate.perSecond() / 1024)));
  }

  /** How long it is since the most neglectful data thread looked at its clients. */
  public Duration silence() {
    long now = System.nanoTime();
    return Duration.ofNanos(
        workers.all().stream().mapToLong(worker -> now - worker.tickedAt()).max().orElse(0));
  }

  /**
   * Null if the node serves as master, is a replica that has caught up, or is a proxy with a map.
   */
  public @Nullable String whyNotReady() {
    return unready.get();
  }

  public NodeFigures figures() {
    Store store = engine.store();
    SortedMap<Integer, SizeClass> slabs = new TreeMap<>();
    for (Slabs.Usage usage : store.slabUsage()) {
      SizeClass part = new SizeClass(usage.chunkSize(), usage.usedChunks(), usage.freeChunks());
      slabs.merge(part.chunkBytes(), part, SizeClass::plus);
    }
    return new NodeFigures(
        TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - startedAt),
        engine.executors().total(Executor::commands),
        engine.executors().total(thread -> thread.keyspace().hits()),
        engine.executors().total(thread -> thread.keyspace().misses()),
        store.size(),
        engine.sessions().all().size(),
        store.pool().used(),
        store.pool().limit(),
        replication.lag(),
        List.copyOf(slabs.values()),
        diskSpace());
  }

  private NodeFigures.@Nullable DiskSpace diskSpace() {
    Map<String, Object> info = engine.info().figures();
    return info.get("disk_free_bytes") instanceof Long free
            && info.get("disk_used_bytes") instanceof Long used
            && info.get("disk_needed_bytes") instanceof Long needed
        ? new NodeFigures.DiskSpace(free, used, needed)
        : null;
  }

  /** Answers the sentinels' dashboards, on neither a data thread nor the control thread. */
  void serve(LinkAcceptor links) {
    links.serve(
        NodeFigures.LINK,
        workers.all().getLast().loop(),
        request -> ForkJoinPool.commonPool().execute(() -> request.reply(figures())));
  }
}

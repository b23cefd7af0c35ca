package io.holdfast.ops.web;

import io.holdfast.node.Node;
import io.holdfast.node.NodeHealth;
import io.holdfast.node.exec.Engine;
import io.holdfast.node.stats.CommandFigures;
import io.holdfast.node.stats.Statistics;
import io.holdfast.protocol.cluster.DiskFault;
import io.holdfast.protocol.cluster.NodeFigures;
import java.time.Duration;
import java.util.Arrays;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A node's or a proxy's health and metrics. */
public record NodeSite(Engine engine, NodeHealth condition) implements Site {
  /** A metric that is a field of INFO, and is left out where INFO leaves that out. */
  private record Field(String field, String metric, String help) {
    /** Prometheus wants seconds. */
    double inBaseUnit(Number value) {
      return value.doubleValue() / (field.endsWith("_usec") ? 1e6 : 1);
    }
  }

  /** These are served from 0, or an alert on their increase would miss the first. */
  private static final List<String> ALERTED_ERRORS = List.of("OOM", "MISCONF", "NOREPLICAS");

  private static final List<Field> FIELDS =
      List.of(
          new Field("connected_clients", "clients", "Open client connections."),
          new Field("blocked_clients", "blocked_clients", "Clients in a blocking command."),
          new Field("maxclients", "max_clients", "The limit on client connections."),
          new Field("total_connections_received", "connections_total", "Connections accepted."),
          new Field("rejected_connections", "rejected_connections_total", "Clients turned away."),
          new Field("total_net_input_bytes", "received_bytes_total", "Bytes from clients."),
          new Field("total_net_output_bytes", "sent_bytes_total", "Bytes for clients."),
          new Field("keyspace_hits", "keyspace_hits_total", "Reads that found their key."),
          new Field("keyspace_misses", "keyspace_misses_total", "Reads that did not."),
          new Field("expired_keys", "expired_keys_total", "Keys removed as their time ran out."),
          new Field("evicted_keys", "evicted_keys_total", "Keys removed to make room."),
          new Field("slowlog_commands_count", "slow_commands_total", "Slow log entries made."),
          new Field("used_memory", "memory_used_bytes", "Memory that counts against maxmemory."),
          new Field("used_memory_index", "memory_index_bytes", "The index's part of it."),
          new Field("used_memory_rss", "memory_resident_bytes", "The process's resident memory."),
          new Field("maxmemory", "memory_max_bytes", "The maxmemory setting."),
          new Field("master_repl_offset", "log_offset_bytes", "The end of the replication log."),
          new Field("sync_full", "full_syncs_total", "Full copies sent to replicas."),
          new Field("loading", "loading", "Whether it is loading its files."),
          new Field("disk_free_bytes", "disk_free_bytes", "Free space in its directory."),
          new Field("disk_used_bytes", "disk_used_bytes", "The size of its snapshot and its log."),
          new Field("disk_needed_bytes", "disk_needed_bytes", "The most that those may take."),
          new Field("disk_unflushed_bytes", "disk_unflushed_bytes", "The log not yet flushed."),
          new Field("disk_flushes", "disk_flushes_total", "Flushes of the log."),
          new Field("disk_flush_usec", "disk_flush_seconds_total", "Time in those flushes."),
          new Field("disk_wait_usec", "disk_wait_seconds", "Age of the oldest unfinished write."),
          new Field("rdb_changes_since_last_save", "unsaved_changes", "Changes since a snapshot."));

  public NodeSite(Node node) {
    this(node.engine(), node.condition());
  }

  @Override
  public Duration silence() {
    return condition.silence();
  }

  @Override
  public @Nullable String whyNotReady() {
    return condition.whyNotReady();
  }

  @Override
  public void measure(Metrics metrics) {
    measureInfo(metrics, engine.info().figures());
    measureStore(metrics, condition.figures());
    measureCommands(metrics, engine.statistics());
  }

  private static void measureInfo(Metrics metrics, Map<String, Object> info) {
    for (Field field : FIELDS) {
      if (info.get(field.field()) instanceof Number value) {
        metrics.add("holdfast_" + field.metric(), field.help(), field.inBaseUnit(value));
      }
    }
    metrics.flag("holdfast_master", "Whether it is a master.", "master".equals(info.get("role")));
    metrics.flag(
        "holdfast_last_save_failed",
        "Whether the last snapshot could not be written.",
        "err".equals(info.get("rdb_last_bgsave_status")));
    measureDisk(metrics, info);
    String[] labels = {
      "version", String.valueOf(info.get("holdfast_version")),
      "id", String.valueOf(info.get("node_id")),
      "shard", String.valueOf(info.getOrDefault("shard", ""))
    };
    metrics.add("holdfast_node_info", "Which node this is.", 1, labels);
  }

  private static void measureDisk(Metrics metrics, Map<String, Object> info) {
    if (!(info.get("disk_status") instanceof String status)) {
      return; // A proxy has no files.
    }
    for (DiskFault.Kind kind : DiskFault.Kind.values()) {
      String name = kind.name().toLowerCase(Locale.ROOT);
      metrics.flag(
          "holdfast_disk_fault",
          "1 for what is wrong with its disk.",
          name.equals(status),
          "kind",
          name);
    }
    double loaded =
        info.get("loading_loaded_perc") instanceof Number percent ? percent.doubleValue() / 100 : 1;
    metrics.add("holdfast_loaded_ratio", "How much of its files it has loaded.", loaded);
  }

  private static void measureStore(Metrics metrics, NodeFigures figures) {
    metrics.add("holdfast_keys", "Keys in all databases.", (double) figures.keys());
    String lag = "The log that a replica has yet to acknowledge to this master.";
    figures
        .lag()
        .forEach(
            (replica, bytes) ->
                metrics.add(
                    "holdfast_replica_lag_bytes", lag, bytes.doubleValue(), "replica", replica));
    String help = "Memory in slabs, by the power of two that their chunk size is up to.";
    for (int size = 1 << 4; size <= 1 << 16; size *= 2) {
      long least = size == 1 << 4 ? 0 : size / 2;
      double used = 0;
      double free = 0;
      for (NodeFigures.SizeClass slab : figures.slabs()) {
        if (slab.chunkBytes() > least && slab.chunkBytes() <= size) {
          used += (double) slab.used() * slab.chunkBytes();
          free += (double) slab.free() * slab.chunkBytes();
        }
      }
      metrics.add("holdfast_slab_bytes", help, used, "size", "" + size, "state", "used");
      metrics.add("holdfast_slab_bytes", help, free, "size", "" + size, "state", "free");
    }
  }

  private static void measureCommands(Metrics metrics, Statistics statistics) {
    Map<String, CommandFigures> commands = statistics.commands();
    commands.forEach(
        (name, figures) -> {
          String[] label = {"command", name};
          double failed = (double) figures.rejected() + figures.failed();
          metrics.add("holdfast_commands_total", "Commands run.", (double) figures.calls(), label);
          metrics.add("holdfast_command_errors_total", "Those refused or failed.", failed, label);
          metrics.add(
              "holdfast_command_seconds_total", "Time in commands.", figures.nanos() / 1e9, label);
        });
    Map<String, Long> errors = new HashMap<>(statistics.errors());
    ALERTED_ERRORS.forEach(code -> errors.putIfAbsent(code, 0L));
    errors.forEach(
        (code, count) ->
            metrics.add(
                "holdfast_errors_total", "Error replies.", count.doubleValue(), "code", code));
    measureDurations(metrics, commands.values());
  }

  private static void measureDurations(Metrics metrics, Collection<CommandFigures> commands) {
    double[] bounds = new double[CommandFigures.BUCKETS];
    long[] counts = new long[bounds.length];
    Arrays.setAll(bounds, b -> b < bounds.length - 1 ? (1L << b) / 1e6 : Double.POSITIVE_INFINITY);
    Arrays.setAll(counts, b -> commands.stream().mapToLong(command -> command.runsIn(b)).sum());
    metrics.histogram(
        "holdfast_command_duration_seconds",
        "How long commands ran, without waits for the network, locks or replicas.",
        bounds,
        counts,
        commands.stream().mapToLong(CommandFigures::nanos).sum() / 1e9);
  }
}

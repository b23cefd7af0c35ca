package io.holdfast.ops.web;

import io.holdfast.ops.admin.Health;
import io.holdfast.ops.admin.Verdict;
import io.holdfast.protocol.cluster.ClusterEvent;
import io.holdfast.protocol.cluster.Shard;
import io.holdfast.sentinel.control.Monitoring;
import io.holdfast.sentinel.control.Status;
import io.holdfast.sentinel.core.ShardView;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A sentinel's health, its view of the cluster as metrics, and the dashboard. */
public record SentinelSite(Monitoring monitoring) implements Site {
  @Override
  public Duration silence() {
    return monitoring.silence();
  }

  @Override
  public @Nullable String whyNotReady() {
    Status status = monitoring.status();
    if (status.ownFault() != null) {
      return "its disk or its Raft server has failed; holdfast status says how";
    }
    return status.waiting() == null ? null : "it is in no group that has a leader";
  }

  @Override
  public Optional<Page> page(String path, Map<String, List<String>> query) {
    return new Dashboard(monitoring::status, monitoring::figures, monitoring::events)
        .page(path, query);
  }

  @Override
  public void measure(Metrics metrics) {
    Status status = monitoring.status();
    measureVerdict(metrics, new Health(status));
    metrics.add(
        "holdfast_last_backup_timestamp_seconds",
        "When the latest backup was taken, or 0.",
        status.map().lastBackupMillis() / 1e3);
    for (Status.Voter voter : status.sentinels()) {
      String[] labels = {"sentinel", voter.address().toString(), "id", voter.id()};
      metrics.flag(
          "holdfast_sentinel_up",
          "Whether it is heard, and in service.",
          !voter.down() && voter.fault() == null,
          labels);
      metrics.flag("holdfast_sentinel_leader", "Whether it leads.", voter.leader(), labels);
    }
    status.map().shards().values().forEach(shard -> measureLosses(metrics, shard));
    // The alerts believe the most hopeful sentinel, so one that is behind must say nothing.
    if (!status.behind()) {
      status.shards().forEach(shard -> measureShard(metrics, shard));
    }
    measureLatest(
        metrics,
        status,
        "holdfast_shard_last_switch_timestamp_seconds",
        "When its master last changed, or 0.",
        List.of("+switch-master"));
    measureLatest(
        metrics,
        status,
        "holdfast_shard_last_loss_timestamp_seconds",
        "When it last went on from a doubtful or stale copy, or from nothing, or 0.",
        List.of("+possible-loss", "+lossy-failover", "+empty-start"));
  }

  private static void measureVerdict(Metrics metrics, Health health) {
    metrics.flag("holdfast_data_safe", "As holdfast status says.", health.isSafe());
    for (Verdict verdict : Verdict.values()) {
      metrics.flag(
          "holdfast_verdict",
          "1 for the verdict that holdfast status gives.",
          verdict == health.verdict(),
          "verdict",
          verdict.name().toLowerCase(Locale.ROOT));
    }
  }

  private static void measureLosses(Metrics metrics, Shard shard) {
    metrics.add(
        "holdfast_shard_losses",
        "Losses that no operator has dismissed.",
        shard.losses().size(),
        "shard",
        shard.name());
  }

  private static void measureShard(Metrics metrics, ShardView view) {
    Shard shard = view.shard();
    String[] label = {"shard", shard.name()};
    int slots = shard.slots().stream().mapToInt(range -> range.last() - range.first() + 1).sum();
    int copies = Health.copies(view).size();
    metrics.flag(
        "holdfast_shard_serving", "Whether its master serves.", Health.isServing(view), label);
    metrics.add("holdfast_shard_copies", "Nodes that are up and in sync.", copies, label);
    metrics.add("holdfast_shard_slots", "Hash slots that it owns.", slots, label);
    metrics.add("holdfast_shard_epoch", "Its epoch.", (double) shard.epoch(), label);
    for (ShardView.Node node : view.nodes()) {
      String[] labels = {
        "shard", shard.name(), "node", node.info().address().toString(), "id", node.info().id()
      };
      metrics.flag("holdfast_node_up", "Whether it answers probes.", !Health.isDown(node), labels);
      metrics.flag("holdfast_node_master", "Whether it is the master.", node.master(), labels);
      metrics.flag("holdfast_node_online", "Whether it has caught up.", node.online(), labels);
    }
  }

  private void measureLatest(
      Metrics metrics, Status status, String metric, String help, List<String> names) {
    Map<@Nullable String, Long> latest = new HashMap<>();
    for (ClusterEvent event : monitoring.events()) {
      if (names.contains(event.name())) {
        latest.put(event.fields().get("shard"), event.timeMillis());
      }
    }
    for (String shard : status.map().shards().keySet()) {
      metrics.add(metric, help, latest.getOrDefault(shard, 0L) / 1e3, "shard", shard);
    }
  }
}

package io.holdfast.ops.web;

import static io.holdfast.ops.web.WatchedShard.CREDENTIALS;
import static io.holdfast.ops.web.WatchedShard.HOST;
import static io.holdfast.ops.web.WatchedShard.get;
import static io.holdfast.ops.web.WatchedShard.patiently;
import static org.assertj.core.api.Assertions.assertThat;

import io.holdfast.client.ServerConnection;
import io.holdfast.node.Node;
import io.holdfast.node.NodeConfig;
import io.holdfast.protocol.Json;
import io.holdfast.protocol.Ports;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What Prometheus gets from a real shard: directly, and through the stock redis_exporter. */
class MonitoringTest {
  private static final Path ROOT = Path.of(System.getProperty("holdfast.root"));
  private static final Pattern METRIC = Pattern.compile("\\b(holdfast|process)_[a-z_]+");

  @TempDir static Path dir;
  @AutoClose private static WatchedShard shard;

  @BeforeAll
  static void useAShard() throws IOException {
    shard = new WatchedShard(dir, "main");
    ServerConnection client = shard.connect(shard.master.port());
    client.call("SET", "k", "v".repeat(100));
    client.call("GET", "k");
    client.call("GET", "absent");
    client.tryCall("LPUSH", "k", "x");
  }

  @Test
  void aNodeReportsWhatHappened() throws IOException {
    assertThat(get(shard.masterHttp, "/metrics").lines())
        .contains(
            "holdfast_ready 1.0",
            "holdfast_master 1.0",
            "holdfast_keys 1.0",
            "holdfast_loading 0.0",
            "holdfast_loaded_ratio 1.0",
            "holdfast_disk_fault{kind=\"full\"} 0.0",
            "holdfast_errors_total{code=\"OOM\"} 0.0",
            "holdfast_commands_total{command=\"get\"} 2.0",
            "holdfast_command_errors_total{command=\"lpush\"} 1.0",
            "holdfast_errors_total{code=\"WRONGTYPE\"} 1.0",
            "holdfast_keyspace_misses_total 1.0")
        .anyMatch(
            line -> line.matches("holdfast_slab_bytes\\{size=\"128\",state=\"used\"} 1\\d\\d.0"))
        .anyMatch(line -> line.startsWith("holdfast_replica_lag_bytes{replica=\"" + HOST + ":"));
  }

  @Test
  void aSentinelReportsTheCluster() throws IOException {
    assertThat(get(shard.sentinelHttp, "/metrics").lines())
        .contains(
            "holdfast_ready 1.0",
            "holdfast_data_safe 1.0",
            "holdfast_verdict{verdict=\"safe\"} 1.0",
            "holdfast_verdict{verdict=\"unsafe\"} 0.0",
            "holdfast_shard_losses{shard=\"main\"} 0.0",
            "holdfast_shard_copies{shard=\"main\"} 2.0",
            "holdfast_shard_slots{shard=\"main\"} 16384.0",
            "holdfast_shard_last_loss_timestamp_seconds{shard=\"main\"} 0.0");
  }

  @Test
  void aNodeWithNoRoleIsLiveAndNotReady() throws IOException {
    NodeConfig.Builder turnedAway = NodeConfig.in(dir.resolve("stranger"));
    try (Node node =
        Node.start(turnedAway.join(List.of(shard.sentinelAddress), "main", false).build())) {
      assertThat(new NodeSite(node).whyNotReady()).isEqualTo("it has no role yet");
      assertThat(new NodeSite(node).silence().toSeconds()).isLessThan(60);
    }
  }

  @Test
  void theDashboardIsGivenEachNodesFigures() throws IOException {
    Dashboard.Scene scene =
        patiently()
            .until(
                () -> scene(0),
                seen ->
                    seen.figures().values().stream().filter(node -> node.keys() == 1).count() == 2);
    assertThat(scene.slabs()).anyMatch(slab -> slab.chunkBytes() > 100 && slab.used() == 1);
    assertThat(scene.events()).map(Dashboard.Story::name).contains("+monitor", "+in-sync");
    assertThat(scene(scene.lastEvent() - 1).events().getFirst().number())
        .isEqualTo(scene.lastEvent());
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "deploy/monitoring/alerts.yaml",
        "deploy/monitoring/grafana.json",
        "docs/monitoring.md"
      })
  void everyMetricThatIsNamedExists(String file) throws IOException {
    String served = get(shard.masterHttp, "/metrics") + get(shard.sentinelHttp, "/metrics");
    assertThat(metricsIn(Files.readString(ROOT.resolve(file))))
        .isNotEmpty()
        .isSubsetOf(metricsIn(served));
  }

  @Test
  @Tag("peer")
  void redisExporterScrapesANode() throws Exception {
    assertThat(export(shard.master.port()))
        .contains(
            "redis_up 1",
            "redis_connected_slaves 1",
            "redis_db_keys{db=\"db0\"} 1",
            "redis_commands_total{cmd=\"get\"} 2",
            "redis_commands_failed_calls_total{cmd=\"lpush\"} 1",
            "redis_errors_total{err=\"WRONGTYPE\"} 1",
            "redis_keyspace_misses_total 1",
            "redis_config_maxclients 10000",
            "redis_rdb_changes_since_last_save 1")
        .map(line -> line.split("[{ ]", 2)[0])
        .contains(
            "redis_instance_info",
            "redis_memory_used_bytes",
            "redis_net_input_bytes_total",
            "redis_slowlog_length",
            "redis_connected_slave_offset_bytes",
            "redis_commands_duration_seconds_total",
            "redis_cpu_user_seconds_total");
    assertThat(shard.master.engine().statistics().errors())
        .as("the exporter sent nothing that is refused")
        .containsOnlyKeys("WRONGTYPE");
  }

  @Test
  @Tag("peer")
  void redisExporterScrapesASentinel() throws Exception {
    String master =
        "{master_address=\"%s:%d\",master_name=\"main\"".formatted(HOST, shard.master.port());
    assertThat(export(shard.sentinelAddress.port()))
        .contains(
            "redis_up 1",
            "redis_sentinel_masters 1",
            "redis_sentinel_master_status" + master + ",master_status=\"ok\"} 1",
            "redis_sentinel_master_ok_slaves" + master + "} 1",
            "redis_sentinel_master_ok_sentinels" + master + "} 1");
  }

  private static List<String> export(int target) throws Exception {
    int port = Ports.free();
    ProcessBuilder exporter =
        new ProcessBuilder(
            "prometheus-redis-exporter",
            "-redis.addr=redis://" + HOST + ":" + target,
            "-web.listen-address=" + HOST + ":" + port);
    exporter.environment().put("REDIS_PASSWORD", CREDENTIALS.password());
    Process process = exporter.redirectError(ProcessBuilder.Redirect.INHERIT).start();
    try {
      String response =
          patiently()
              .ignoreExceptions()
              .until(() -> WatchedShard.request(port, "GET /metrics HTTP/1.0"), _ -> true);
      return response.lines().filter(line -> line.startsWith("redis_")).toList();
    } finally {
      process.destroyForcibly().waitFor();
    }
  }

  private static Dashboard.Scene scene(long since) throws IOException {
    return Json.read(get(shard.sentinelHttp, "/api/scene?since=" + since), Dashboard.Scene.class);
  }

  private static List<String> metricsIn(String text) {
    return METRIC.matcher(text).results().map(MatchResult::group).distinct().toList();
  }
}

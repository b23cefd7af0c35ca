package io.holdfast.node.control;

import static io.holdfast.node.TestShard.until;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.holdfast.client.ServerConnection;
import io.holdfast.node.Node;
import io.holdfast.node.NodeConfig;
import io.holdfast.node.Proxy;
import io.holdfast.node.TestShard;
import io.holdfast.node.store.EvictionPolicy;
import io.holdfast.protocol.cluster.ClusterSetting;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class SharedSettingsTest {
  @TempDir Path dir;

  @Test
  @Tag("slow")
  void aSettingReachesEveryNodeAndOutlivesFailoverAndRestart() throws IOException {
    try (TestShard shard = new TestShard(dir)) {
      Node first = shard.add("first", config -> config.keyspaceEvents("Kg"));
      ServerConnection master = shard.connect(first);
      ServerConnection replica = shard.connect(shard.add("second"));
      assertThat(get(master, "notify-keyspace-events")).isEqualTo("gK");

      replica.call(
          "CONFIG",
          "SET",
          "notify-keyspace-events",
          "Ex",
          "lua-time-limit",
          7,
          "maxmemory",
          "64mb");
      assertThat(get(replica, "notify-keyspace-events")).isEqualTo("xE");
      assertThat(get(replica, "maxmemory")).isEqualTo("67108864");
      until(() -> get(master, "notify-keyspace-events").equals("xE"));
      until(() -> get(master, "busy-reply-threshold").equals("7"));
      assertThat(get(master, "maxmemory")).as("a node's own").isEqualTo("1073741824");
      replica.call("CONFIG", "SET", "slowlog-max-len", 1_000_000);
      until(() -> get(master, "slowlog-max-len").equals("16384"));

      assertThatThrownBy(() -> master.call("CONFIG", "SET", "slowlog-max-len", -1))
          .hasMessageContaining("between 0 and");
      List<List<String>> transaction =
          List.of(
              List.of("MULTI"), List.of("CONFIG", "SET", "slowlog-max-len", "1"), List.of("EXEC"));
      assertThat(master.pipeline(transaction).toString()).contains("inside MULTI");

      try (Proxy proxy = Proxy.start(NodeConfig.in(dir).build(), List.of(shard.sentinelAddress()));
          var client = ServerConnection.open("127.0.0.1", proxy.port())) {
        client.call("CONFIG", "SET", "maxmemory-policy", "NoEviction");
        until(() -> get(master, "maxmemory-policy").equals("noeviction"));
      }

      first.close();
      Node again = shard.add("first", config -> config.keyspaceEvents("Kg"));
      assertThat(get(shard.connect(again), "notify-keyspace-events")).isEqualTo("xE");

      shard.stopSentinel();
      ServerConnection heir = shard.connect(again);
      assertThatThrownBy(() -> heir.call("CONFIG", "SET", "slowlog-max-len", 5))
          .hasMessageStartingWith("ERR the sentinels did not confirm");
      assertThat(get(heir, "slowlog-max-len")).isEqualTo("16384");
    }
  }

  @Test
  void aChangeWaitsForTheSentinelsToStartAndElect() throws IOException {
    try (TestShard shard = new TestShard(dir)) {
      Node node = shard.add("first");
      shard.stopSentinel();
      ServerConnection admin = shard.connect(node);
      ServerConnection other = shard.connect(node);
      admin.send("ACL", "SETUSER", "app", "on");
      other.send("CONFIG", "SET", "slowlog-max-len", 5);
      shard.startSentinel();

      assertThat(admin.read().asText()).isEqualTo("OK");
      assertThat(other.read().asText()).isEqualTo("OK");
      assertThat(get(admin, "slowlog-max-len")).isEqualTo("5");
    }
  }

  @ParameterizedTest
  @EnumSource
  void theSentinelsAcceptEveryPolicy(EvictionPolicy policy) {
    assertThat(ClusterSetting.MAXMEMORY_POLICY.checked(policy.toString()))
        .isEqualTo(policy.toString());
  }

  private static String get(ServerConnection node, String name) {
    return node.call("CONFIG", "GET", name).asList().getLast().asText();
  }
}

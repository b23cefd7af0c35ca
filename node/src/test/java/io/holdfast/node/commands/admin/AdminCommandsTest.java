package io.holdfast.node.commands.admin;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.holdfast.client.ServerConnection;
import io.holdfast.node.TestNode;
import io.holdfast.node.memory.ProcessMemory;
import io.holdfast.protocol.resp.Resp;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class AdminCommandsTest {
  @RegisterExtension final TestNode node = new TestNode(config -> config.maxMemory(32 << 20));

  @Test
  void theMemoryLimitAndPolicyTakeEffect() {
    ServerConnection client = node.connect();
    client.call("CONFIG", "SET", "maxmemory", "4MB", "maxmemory-policy", "NoEviction");
    List<List<String>> sets =
        IntStream.range(0, 800).mapToObj(i -> List.of("SET", "k" + i, "v".repeat(8000))).toList();
    assertThat(client.pipeline(sets).getLast().toString()).contains("OOM");
    assertThat(info(client)).containsEntry("evicted_keys", "0");

    client.call("CONFIG", "SET", "maxmemory-policy", "allkeys-lru");
    assertThat(client.pipeline(sets)).containsOnly(Resp.Simple.OK);
    client.call("CONFIG", "SET", "maxmemory", "2mb");
    await().until(() -> Long.parseLong(info(client).get("used_memory")) <= 2 << 20);
  }

  @Test
  void aLimitOfZeroIsTheMostThatTheHostAllows() {
    ServerConnection client = node.connect();

    client.call("CONFIG", "SET", "maxmemory", "0gb");

    assertThat(Long.parseLong(info(client).get("maxmemory")))
        .isBetween(ProcessMemory.limit() / 4, ProcessMemory.limit());
  }

  @Test
  void setsAllParametersOrNone() {
    ServerConnection client = node.connect();
    assertThat(client.tryCall("CONFIG", "SET", "maxmemory", "8mb", "appendonly", "no").toString())
        .contains("'appendonly') - it follows from durability");
    assertThat(client.call("CONFIG", "GET", "MaxMemory"))
        .isEqualTo(Resp.array("maxmemory", Integer.toString(32 << 20)));
  }

  @Test
  void infoHasWhatClientsReadAndCountsFromTheLastReset() {
    ServerConnection client = node.connect();
    client.call("GET", "absent");
    client.call("CONFIG", "RESETSTAT");
    client.call("SET", "k", "v");
    client.call("MGET", "k", "k", "absent");
    client.tryCall("INCR", "k");
    assertThat(info(client))
        .containsEntry("keyspace_hits", "2")
        .containsEntry("keyspace_misses", "1")
        .containsEntry("total_error_replies", "1")
        .containsEntry("tcp_port", Integer.toString(node.port()))
        .containsEntry("loading", "0")
        .containsEntry("aof_enabled", "1")
        .containsEntry("cluster_enabled", "0")
        .containsEntry("connected_clients", "1")
        .containsKeys("role", "redis_version", "redis_build_id", "redis_mode", "os", "run_id")
        .containsKeys("maxmemory_policy", "process_id", "master_replid", "master_repl_offset")
        .containsKey("connected_slaves");
    assertThat(client.call("INFO", "KeySpace", "cluster").asText())
        .isEqualTo(
            "# Cluster\r\ncluster_enabled:0\r\n\r\n# Keyspace\r\ndb0:keys=1,expires=0,avg_ttl=0,keys_with_volatile_items=0\r\n");
  }

  @Test
  void infoGivesMemoryInValkeysOrderAndRemembersItsPeak() {
    ServerConnection client = node.connect();
    client.call("SET", "large", "x".repeat(4 << 20));
    client.call("DEL", "large");
    await().until(() -> Long.parseLong(info(client).get("used_memory")) < 4 << 20);

    assertThat(Long.parseLong(info(client).get("used_memory_peak"))).isGreaterThan(4 << 20);
    assertThat(client.call("INFO", "memory").asText().lines().map(line -> line.split(":", 2)[0]))
        .startsWith("# Memory", "used_memory", "used_memory_human", "used_memory_rss")
        .containsSubsequence("used_memory_peak", "maxmemory", "mem_fragmentation_ratio");
  }

  @Test
  void aClientsLineEndsWithItsTotals() {
    ServerConnection client = node.connect();
    client.call("PING");
    client.call("PING");

    assertThat(client.call("CLIENT", "INFO").asText())
        .endsWith(" tot-net-in=54 tot-net-out=14 tot-cmds=2\n");
  }

  @Test
  void commandDescribesTheTableInRowsOfTen() {
    ServerConnection client = node.connect();
    assertThat(client.call("COMMAND").asList())
        .hasSize((int) client.call("COMMAND", "COUNT").asLong())
        .allMatch(row -> row.asList().size() == 10);
    List<Resp> rows = client.call("COMMAND", "INFO", "MSET", "object", "junk").asList();
    assertThat(rows.get(0).asList())
        .startsWith(
            Resp.of("mset"),
            Resp.of(-3),
            Resp.array(new Resp.Simple("write"), new Resp.Simple("denyoom")),
            Resp.of(1),
            Resp.of(-1),
            Resp.of(2));
    assertThat(rows.get(1).asList().getLast().asList().getFirst().asList())
        .startsWith(Resp.of("object|encoding"));
    assertThat(rows.get(2).isNil()).isTrue();
    assertThat(client.call("COMMAND", "DOCS", "get", "junk"))
        .isEqualTo(Resp.array("get", List.of("group", "string")));
  }

  private static Map<String, String> info(ServerConnection client) {
    return client
        .call("INFO")
        .asText()
        .lines()
        .filter(line -> line.contains(":"))
        .map(line -> line.split(":", 2))
        .collect(Collectors.toMap(field -> field[0], field -> field[1]));
  }
}

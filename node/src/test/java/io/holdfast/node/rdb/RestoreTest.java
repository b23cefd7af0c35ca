package io.holdfast.node.rdb;

import static org.assertj.core.api.Assertions.assertThat;

import io.holdfast.client.ServerConnection;
import io.holdfast.node.TestNode;
import io.holdfast.node.differential.Peer;
import io.holdfast.node.store.Type;
import io.holdfast.node.value.types.ValueTypes;
import io.holdfast.protocol.resp.Resp;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Consumer;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** DUMP and RESTORE as a client uses them. {@link MutationTest} gives RESTORE damaged payloads. */
class RestoreTest {
  @RegisterExtension final TestNode node = new TestNode(config -> config.maxMemory(16 << 20));

  /** The samples of the types that a node has, each small and large. */
  private static Map<String, byte[]> payloads() {
    Map<String, Consumer<ValueVisitor>> values = Samples.values(true);
    values.put("short", Samples.value(RdbType.STRING, out -> Samples.numbers(out, 1)));
    values.put("short list", Samples.value(RdbType.LIST, out -> Samples.numbers(out, 3)));
    values.put("small set", Samples.value(RdbType.SET, out -> Samples.numbers(out, 3)));
    values.put("large zset", Samples.value(RdbType.SORTED_SET, RestoreTest::members));
    values.put("large hash", Samples.value(RdbType.HASH, RestoreTest::fields));
    Map<String, byte[]> payloads = new TreeMap<>();
    values.forEach((key, value) -> payloads.put(key, Samples.dump(Dialect.VALKEY, value)));
    payloads.values().removeIf(payload -> new ValueTypes().restoring(kind(payload)).isEmpty());
    return payloads;
  }

  private static RdbType kind(byte[] payload) {
    return DumpPayload.open(Slice.of(payload), 1 << 26).validate().type();
  }

  private static void members(ValueVisitor out) {
    for (int i = 0; i < 3000; i++) {
      out.member(Samples.slice("m" + i), i * 7919 % 101 / 4.0);
    }
  }

  private static void fields(ValueVisitor out) {
    for (int i = 0; i < 3000; i++) {
      out.field(Samples.slice("f" + i), Samples.slice("v".repeat(i % 300)), ValueVisitor.NONE);
    }
  }

  private static void assertHolds(ServerConnection server, String key, byte[] payload) {
    assertThat(Transcript.ofPayload(server.call("DUMP", key).asBytes()))
        .as(key)
        .isEqualTo(Transcript.ofPayload(payload));
  }

  @Test
  void aValueOfEveryTypeComesBackAsItWentIn() {
    ServerConnection client = node.connect();
    Map<String, byte[]> payloads = payloads();
    payloads.forEach((key, payload) -> client.call("RESTORE", key, 0, payload));
    payloads.forEach((key, payload) -> assertHolds(client, key, payload));
    assertThat(payloads.keySet().stream().map(key -> client.call("TYPE", key).asText()).distinct())
        .hasSize(Type.values().length);
  }

  @Test
  void takesItsOptions() {
    ServerConnection client = node.connect();
    byte[] list = payloads().get("short list");
    client.call("SET", "k", "old", "EX", 5);
    client.call("CONFIG", "SET", "maxmemory-policy", "allkeys-lfu");
    client.call("RESTORE", "k", 0, list, "REPLACE", "FREQ", 200);
    assertThat(client.call("OBJECT", "FREQ", "k").asLong()).isEqualTo(3);
    assertThat(client.call("PTTL", "k").asLong()).isEqualTo(-1);
    client.call("RESTORE", "k", 500_000, list, "REPLACE", "IDLETIME", Long.MAX_VALUE);
    assertThat(client.call("PTTL", "k").asLong()).isBetween(400_000L, 500_000L);
    client.call("RESTORE", "k", 1L << 42, list, "REPLACE", "ABSTTL");
    assertThat(client.call("PEXPIRETIME", "k").asLong()).isEqualTo(1L << 42);
    client.call("RESTORE", "k", 1, list, "REPLACE", "ABSTTL");
    assertThat(client.call("EXISTS", "k").asLong()).isZero();
  }

  @Test
  void aValueThatCannotFitLeavesTheOldOne() {
    ServerConnection client = node.connect();
    client.call("SET", "k", "old");
    byte[] set =
        Samples.dump(
            Dialect.VALKEY, Samples.value(RdbType.SET, out -> Samples.numbers(out, 1_000_000)));
    assertThat(client.tryCall("RESTORE", "k", 0, set, "REPLACE"))
        .isInstanceOfSatisfying(Resp.Err.class, e -> assertThat(e.code()).isEqualTo("OOM"));
    assertThat(client.call("GET", "k").asText()).isEqualTo("old");
  }

  @Tag("peer")
  @ParameterizedTest
  @CsvSource({"redis72, redis-server", "redis, redis-server", "valkey, valkey-server"})
  void payloadsPassToAndFromAPeer(String folder, String program, @TempDir Path dir)
      throws IOException {
    ServerConnection client = node.connect();
    Map<String, byte[]> payloads = payloads();
    if (!folder.equals("valkey")) {
      payloads.remove("ttls"); // Redis and Valkey do not take each other's.
    }
    try (Peer peer = new Peer(folder, program, dir);
        ServerConnection server = peer.connect()) {
      payloads.forEach(
          (key, payload) -> {
            client.call("RESTORE", key, 0, payload);
            server.call("RESTORE", key, 0, client.call("DUMP", key).asBytes());
            client.call("RESTORE", key, 0, server.call("DUMP", key).asBytes(), "REPLACE");
            assertHolds(client, key, payload);
          });
    }
  }
}

package io.holdfast.ops.importer;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.holdfast.client.ServerConnection;
import io.holdfast.node.Node;
import io.holdfast.node.NodeConfig;
import io.holdfast.node.store.EvictionPolicy;
import io.holdfast.ops.Run;
import io.holdfast.protocol.Ports;
import io.holdfast.protocol.resp.Resp;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Copies a real Valkey into a real node. */
@Tag("peer")
class ImportTest {
  private static final String PASSWORD = "source password";
  private static final byte[] BINARY = {0, -1, '\r', '\n'};

  @TempDir Path dir;
  private int port;
  private Process valkey;
  private Node node;
  private ServerConnection source;
  private ServerConnection target;

  @BeforeEach
  void startSource() throws IOException {
    port = Ports.free();
    String peers =
        Objects.requireNonNullElse(
            System.getenv("HOLDFAST_PEERS"),
            System.getProperty("user.home") + "/.cache/holdfast-peers");
    valkey =
        new ProcessBuilder(
                peers + "/valkey/bin/valkey-server",
                "--bind",
                "127.0.0.1",
                "--port",
                "" + port,
                "--save",
                "",
                "--databases",
                "20",
                "--requirepass",
                PASSWORD)
            .directory(dir.toFile())
            .redirectOutput(ProcessBuilder.Redirect.DISCARD)
            .start();
    source =
        await()
            .ignoreExceptions()
            .until(
                () -> ServerConnection.open("127.0.0.1", port, Duration.ofSeconds(30), PASSWORD),
                Objects::nonNull);
  }

  @AfterEach
  void stop() throws Exception {
    valkey.destroyForcibly().waitFor();
    source.close();
    target.close();
    node.close();
  }

  @Test
  void everyTypeArrivesSmallAndLargeWithItsTtl() throws Exception {
    startNode(NodeConfig.in(dir));
    source.pipeline(IntStream.range(0, 3000).mapToObj(n -> List.of("SET", "key:" + n, n)).toList());
    source.call("SET", BINARY, BINARY, "EX", 1000);
    source.call("SET", "empty", "");
    source.call("SET", "long", "x".repeat(1 << 20));
    for (int size : List.of(3, 30_000)) {
      fill("RPUSH", "list" + size, size, 1);
      fill("SADD", "set" + size, size, 1);
      fill("HSET", "hash" + size, size, 2);
      fill("ZADD", "zset" + size, size, 2);
      source.call("ZADD", "zset" + size, "-inf", "low", 0.1, "tenth");
      source.call("EXPIRE", "hash" + size, 1000);
    }
    source.call("SELECT", 5);
    source.call("SET", "in five", 5);
    source.call("SELECT", 0);

    Run run = importInto("");

    assertThat(run.out()).contains("Copied 3,012 keys");
    assertThat(run.status()).as(run.err()).isZero();
    same("DBSIZE");
    same("MGET", "key:0", "key:2999", "empty", "long", BINARY);
    for (int size : List.of(3, 30_000)) {
      same("LRANGE", "list" + size, 0, -1);
      same("SORT", "set" + size, "ALPHA");
      same("ZRANGE", "zset" + size, 0, -1, "WITHSCORES");
      assertThat(target.call("HGETALL", "hash" + size).asMap())
          .isEqualTo(source.call("HGETALL", "hash" + size).asMap());
      assertThat(target.call("TTL", "hash" + size).asLong()).isBetween(900L, 1000L);
      assertThat(target.call("TTL", "list" + size).asLong()).isEqualTo(-1);
    }
    assertThat(target.call("TTL", BINARY).asLong()).isBetween(900L, 1000L);
    target.call("SELECT", 5);
    assertThat(target.call("GET", "in five").asText()).isEqualTo("5");
  }

  @Test
  void whatCannotBeCopiedIsListedAndFailsTheRun() throws Exception {
    startNode(NodeConfig.in(dir));
    source.call("HSET", "plain", "a", 1);
    source.call("XADD", "orders\u001b", "*", "a", 1);
    source.call("HSET", "sessions", "a", 1);
    source.call("HEXPIRE", "sessions", 1000, "FIELDS", 1, "a");
    source.call("SELECT", 19);
    source.call("SET", "far", 1);

    Run run = importInto("");

    assertThat(run.status()).isEqualTo(1);
    assertThat(run.out())
        .contains(
            "Copied 1 key ",
            "no stream type\n  orders?",
            "TTLs on hash fields\n  sessions",
            "refused database 19");
    assertThat(target.call("KEYS", "*").asList()).containsExactly(Resp.bulk("plain"));
  }

  @Test
  void existingKeysAreReplacedOnlyWithConsent() throws Exception {
    startNode(NodeConfig.in(dir));
    source.call("RPUSH", "both", "new");
    source.call("SELECT", 1);
    source.call("SET", "not asked for", 1);
    target.call("RPUSH", "both", "old");

    assertThat(importInto("/0").failure()).contains("--yes");
    assertThat(target.call("LINDEX", "both", 0).asText()).isEqualTo("old");

    assertThat(importInto("/0", "--yes").out()).contains("Copied 1 key ");
    assertThat(target.call("LRANGE", "both", 0, -1).asList()).containsExactly(Resp.bulk("new"));
  }

  @Test
  void aKeyThatDoesNotFitIsLeftOutWhole() throws Exception {
    startNode(NodeConfig.in(dir).maxMemory(4 << 20).policy(EvictionPolicy.NOEVICTION));
    source.pipeline(
        IntStream.range(0, 8000)
            .mapToObj(_ -> List.of("RPUSH", "huge", "x".repeat(1000)))
            .toList());

    Run run = importInto("");

    assertThat(run.status()).isEqualTo(1);
    assertThat(run.out()).contains("OOM", "huge");
    assertThat(target.call("EXISTS", "huge").asLong()).isZero();
  }

  @Test
  void evictionsDuringTheCopyFailIt() throws Exception {
    startNode(NodeConfig.in(dir).maxMemory(4 << 20));
    source.pipeline(
        IntStream.range(0, 8000).mapToObj(n -> List.of("SET", n, "x".repeat(1000))).toList());

    assertThat(importInto("").failure()).contains("raise --maxmemory");
  }

  @Test
  void aWrongSourceChangesNothing() throws Exception {
    startNode(NodeConfig.in(dir));
    target.call("SET", "mine", 1);
    String self = "127.0.0.1:" + node.port();

    assertThat(Run.of("import", self, "--into", self, "--yes").failure())
        .contains("the source is the target");
    assertThat(Run.of("import", "127.0.0.1:" + port, "--into", self, "--yes").failure())
        .contains("HOLDFAST_SOURCE_PASSWORD");
    assertThat(target.call("GET", "mine").asText()).isEqualTo("1");
  }

  private void startNode(NodeConfig.Builder config) throws IOException {
    node = Node.start(config.build());
    target = ServerConnection.open("127.0.0.1", node.port());
  }

  private Run importInto(String path, String... flags) throws InterruptedException {
    Stream<String> words =
        Stream.of(
            "import", "redis://127.0.0.1:" + port + path, "--into", "127.0.0.1:" + node.port());
    return Run.with(
        Map.of("HOLDFAST_SOURCE_PASSWORD", PASSWORD),
        Stream.concat(words, Stream.of(flags)).toArray());
  }

  private void fill(String command, String key, int size, int wordsEach) {
    List<Object> words = new ArrayList<>(List.of(command, key));
    IntStream.range(0, size * wordsEach)
        .forEach(n -> words.add(n % wordsEach < wordsEach - 1 ? "" + n : "element " + n));
    source.call(words.toArray());
  }

  private void same(Object... command) {
    assertThat(target.call(command)).isEqualTo(source.call(command));
  }
}

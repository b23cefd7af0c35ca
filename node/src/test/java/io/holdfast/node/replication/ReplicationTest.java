package io.holdfast.node.replication;

import static io.holdfast.node.TestShard.until;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.holdfast.client.ServerConnection;
import io.holdfast.node.Node;
import io.holdfast.node.TestShard;
import io.holdfast.node.cluster.ServingState;
import io.holdfast.node.store.EvictionPolicy;
import io.holdfast.protocol.resp.Resp;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.IntFunction;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Real nodes and a real sentinel, in one JVM. Faults between processes are in chaos-tests. */
class ReplicationTest {
  private static final long MB = 1 << 20;

  private TestShard shard;

  @BeforeEach
  void startSentinel(@TempDir Path dir) throws IOException {
    shard = new TestShard(dir);
  }

  @AfterEach
  void stop() throws IOException {
    shard.close();
  }

  @Test
  void aReplicaHasEveryAcknowledgedWriteAndTakesNone() throws IOException {
    ServerConnection master = shard.connect(shard.add("a"));
    ServerConnection replica = shard.connect(shard.add("b"));
    for (int i = 0; i < 300; i++) {
      master.call("INCR", "n");
      assertThat(replica.call("GET", "n").asText()).isEqualTo(Integer.toString(i + 1));
    }
    assertThat(master.call("WAIT", 1, 0).asLong()).isEqualTo(1);
    assertThat(master.call("WAIT", 2, 20).asLong()).isEqualTo(1);
    assertThatThrownBy(() -> replica.call("SET", "k", "v")).hasMessageStartingWith("READONLY");
    assertThat(master.call("ROLE").asList().getFirst().asText()).isEqualTo("master");
    assertThat(replica.call("ROLE").asList().get(3).asText()).isEqualTo("connected");
  }

  @Test
  void aFullSyncEndsExactlyWhileKeysChangeExpireAndAreEvicted() throws Exception {
    Node master = shard.add("a", config -> config.maxMemory(72 * MB));
    ServerConnection client = shard.connect(master);
    write(client, 300_000, i -> List.of("SET", "key:" + i, "v".repeat(100)));
    client.call("SET", "large", "x".repeat(20 << 20));
    write(client, 50_000, i -> List.of("RPUSH", "list", i));

    AtomicBoolean done = new AtomicBoolean();
    CompletableFuture<?> first = churn(shard.connect(master), 1, done);
    CompletableFuture<?> second = churn(shard.connect(master), 2, done);
    Node replica = shard.add("b", config -> config.maxMemory(72 * MB).threads(1));
    shard.assertSameData(master, replica);
    until(() -> master.engine().executors().total(executor -> executor.evictedKeys()) > 1000);
    done.set(true);
    CompletableFuture.allOf(first, second).get();

    assertThat(shard.assertSameData(master, replica)).isGreaterThan(1000);
    assertThat(master.engine().info().render(Set.of())).contains("sync_full:1\r\n");
  }

  @Test
  void aValueLargerThanTheLogReplicatesWithoutAFullSync() throws IOException {
    Node master = shard.add("a");
    Node replica = shard.add("b");
    shard.connect(master).call("SET", "large", "x".repeat(70 << 20));
    assertThat(shard.connect(replica).call("STRLEN", "large").asLong()).isEqualTo(70 << 20);
    shard.assertSameData(master, replica);
    assertThat(master.engine().info().render(Set.of())).contains("sync_full:1\r\n");
  }

  @Test
  void aMasterEvictsForItsTightestReplica() throws IOException {
    Node master = shard.add("a", config -> config.maxMemory(256 * MB));
    ServerConnection client = shard.connect(master);
    Node replica = shard.add("b", config -> config.maxMemory(16 * MB));
    write(client, 40_000, i -> List.of("SET", "new:" + i, "v".repeat(500)));

    assertThat(shard.assertSameData(master, replica)).isBetween(15_000L, 33_000L);
    until(() -> replica.engine().store().pool().used() <= 17 * MB);
  }

  @ParameterizedTest
  @EnumSource(names = {"NOEVICTION", "ALLKEYS_LFU"})
  void aReplicaTooSmallForTheDataWaitsSaysWhyAndCostsNoKeys(EvictionPolicy policy)
      throws IOException {
    Node master = shard.add("a", config -> config.policy(policy));
    ServerConnection client = shard.connect(master);
    write(client, 20_000, i -> List.of("SET", i, "v".repeat(1000)));
    Node replica = shard.start("b", config -> config.maxMemory(8 * MB));
    awaitObstacle("a maxmemory of 8 MB is too small");
    write(client, 20_000, i -> List.of("SET", "more" + i, "v"));
    assertThat(replica.engine().store().size()).isZero();
    assertThat(master.engine().store().size()).isEqualTo(40_000);

    shard.connect(replica).call("CONFIG", "SET", "maxmemory", "64mb");
    until(() -> replica.engine().admission().servingState().admits(System.nanoTime()));
    assertThat(shard.assertSameData(master, replica)).isEqualTo(40_000);
  }

  @Test
  void aStandbyThatTheDataOutgrowsStopsFollowingUntilItFits() throws IOException {
    Node master = shard.add("a");
    ServerConnection client = shard.connect(master);
    Node standby =
        shard.start(
            "b",
            config ->
                config.maxMemory(8 * MB).join(List.of(shard.sentinelAddress()), "main", true));
    until(() -> standby.condition().whyNotReady() == null);
    write(client, 30_000, i -> List.of("SET", i, "v".repeat(1000)));
    awaitObstacle("a maxmemory of 8 MB is too small");
    assertThat(master.engine().store().size()).isEqualTo(30_000);
    assertThat(standby.engine().store().pool().used()).isLessThan(10 * MB);

    client.call("FLUSHALL");
    client.call("SET", "k", "v");
    until(() -> standby.condition().whyNotReady() == null);
    assertThat(shard.assertSameData(master, standby)).isEqualTo(1);
  }

  @Test
  void aReplicaOfTheSameSizeSyncsWithAMasterThatAScriptLeftOverItsLimit() throws IOException {
    Node master = shard.add("a", c -> c.maxMemory(8 * MB).policy(EvictionPolicy.NOEVICTION));
    String script = "for i = 1, 1500 do redis.call('SET', i, ARGV[1]) end";
    shard.connect(master).call("EVAL", script, 0, "x".repeat(10_000));
    assertThat(master.engine().store().pool().used()).isGreaterThan(12 * MB);

    Node replica = shard.add("b", c -> c.maxMemory(8 * MB).policy(EvictionPolicy.NOEVICTION));
    shard.connect(master).call("DEL", 1);
    assertThat(shard.assertSameData(master, replica)).isEqualTo(1499);
  }

  @Test
  void aReplicaKeepsItsMastersTimeWhenItsOwnHostsClockJumpsAhead() throws IOException {
    AtomicLong jump = new AtomicLong();
    shard.add("a");
    Node replica = shard.add("b", c -> c.wallClock(() -> System.currentTimeMillis() + jump.get()));
    jump.set(Duration.ofHours(1).toMillis());
    until(() -> Math.abs(replica.engine().clock().millis() - System.currentTimeMillis()) < 60_000);
  }

  @Test
  void timeToLiveSurvivesPromotionOnAHostWhoseClockIsAnHourFast() throws IOException {
    Node master = shard.add("a");
    long hour = Duration.ofHours(1).toMillis();
    Node fast = shard.add("b", config -> config.wallClock(() -> System.currentTimeMillis() + hour));
    shard.connect(master).call("SET", "k", "v", "EX", 600);
    assertThat(shard.connect(fast).call("TTL", "k").asLong()).isBetween(540L, 601L);

    master.close();
    until(() -> fast.engine().admission().servingState().mode() == ServingState.Mode.MASTER);
    ServerConnection client = shard.connect(fast);
    assertThat(client.call("TTL", "k").asLong()).isBetween(540L, 601L);
    client.call("SET", "brief", "v", "PX", 50);
    until(() -> client.call("DBSIZE").asLong() == 1);
  }

  @Test
  void aMasterThatStopsHandsOverAndComesBackWithoutAFullSync() throws IOException {
    Node first = shard.add("a");
    Node second = shard.add("b");
    ServerConnection client = shard.connect(first);
    client.call("SELECT", 3);
    client.call("SET", "before", "1");
    first.close();

    until(() -> second.engine().admission().servingState().mode() == ServingState.Mode.MASTER);
    shard.connect(second).call("SET", "after", "2");
    Node back = shard.add("a");
    assertThat(shard.assertSameData(second, back)).isEqualTo(2);
    assertThat(second.engine().info().render(Set.of())).contains("sync_full:0\r\n");
  }

  private void awaitObstacle(String text) {
    ServerConnection sentinel = shard.connectToSentinel();
    until(() -> sentinel.call("HOLDFAST", "STATUS").asText().contains(text));
  }

  /** Writes that are not idempotent, so that one applied twice or out of order shows. */
  private static CompletableFuture<?> churn(ServerConnection client, int seed, AtomicBoolean done) {
    Random random = new Random(seed);
    IntFunction<List<?>> next =
        _ -> {
          String key = "key:" + random.nextInt(900_000);
          int dice = random.nextInt(10_000);
          return switch (dice < 4 ? dice : 4 + dice % 6) {
            case 0 -> List.of("SWAPDB", 0, 1);
            case 1 -> List.of("SELECT", random.nextInt(2));
            case 2 -> List.of("APPEND", "large", "y");
            case 3 -> List.of("LPOP", "list");
            case 4 -> List.of("DEL", key);
            case 5 -> List.of("PEXPIRE", key, 1 + random.nextInt(300));
            case 6 -> List.of("COPY", key, "key:" + random.nextInt(900_000), "REPLACE");
            default -> List.of("APPEND", key, "z".repeat(random.nextInt(400)));
          };
        };
    return CompletableFuture.runAsync(
        () -> {
          while (!done.get()) {
            client.pipeline(batch(0, 200, next));
          }
        },
        task -> Thread.ofPlatform().start(task));
  }

  private static void write(ServerConnection client, int count, IntFunction<List<?>> command) {
    for (int from = 0; from < count; from += 1000) {
      assertThat(client.pipeline(batch(from, 1000, command))).noneMatch(Resp.Err.class::isInstance);
    }
  }

  private static List<List<?>> batch(int from, int count, IntFunction<List<?>> command) {
    List<List<?>> commands = new ArrayList<>();
    for (int i = from; i < from + count; i++) {
      commands.add(command.apply(i));
    }
    return commands;
  }
}

package io.holdfast.node.commands.hashes;

import static io.holdfast.node.TestShard.until;
import static org.assertj.core.api.Assertions.assertThat;

import io.holdfast.client.ServerConnection;
import io.holdfast.node.Node;
import io.holdfast.node.NodeConfig;
import io.holdfast.node.TestNode;
import io.holdfast.node.TestShard;
import io.holdfast.protocol.resp.Resp;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

/** What time does to a hash's fields. The transcripts and the differential test check replies. */
class FieldExpiryTest {
  private final AtomicLong clock = new AtomicLong(System.currentTimeMillis());

  @RegisterExtension final TestNode node = new TestNode(config -> withClock(config, clock));

  private static NodeConfig.Builder withClock(NodeConfig.Builder config, AtomicLong clock) {
    return config.wallClock(clock::get).maxMemory(16 << 20);
  }

  /** Field i expires after {@code 1 + i % spread} milliseconds. */
  private static void fill(ServerConnection client, String key, int fields, int spread) {
    assertThat(
            client.pipeline(
                IntStream.range(0, fields)
                    .mapToObj(i -> List.of("HSETEX", key, "PX", 1 + i % spread, "FIELDS", 1, i, i))
                    .toList()))
        .containsOnly(new Resp.Int(1));
  }

  private static boolean reports(ServerConnection client, String text) {
    return client.call("INFO").asText().contains(text + "\r\n");
  }

  @Test
  void fieldsGoUnaskedWithTheirMemoryAndTheirEvents() {
    ServerConnection client = node.connect();
    client.call("HSET", "mixed", "stays", 1);
    fill(client, "mixed", 3, 1);
    fill(client, "large", 5000, 50);
    client.call("COPY", "large", "copy", "DB", 1);
    client.call("RENAME", "large", "a longer name");
    assertThat(reports(client, "db0:keys=2,expires=0,avg_ttl=0,keys_with_volatile_items=2"))
        .isTrue();
    ServerConnection listener = node.connect();
    listener.call("SUBSCRIBE", "__keyspace@0__:mixed", "__keyevent@1__:del");
    listener.read();
    client.call("CONFIG", "SET", "notify-keyspace-events", "KEgx");

    clock.addAndGet(2);
    assertThat(listener.read())
        .isEqualTo(Resp.array("message", "__keyspace@0__:mixed", "hexpired"));
    clock.addAndGet(100);
    assertThat(listener.read()).isEqualTo(Resp.array("message", "__keyevent@1__:del", "copy"));
    until(() -> reports(client, "expired_fields:10003"));
    assertThat(reports(client, "db0:keys=1,expires=0,avg_ttl=0,keys_with_volatile_items=0"))
        .isTrue();
    until(() -> node.node().engine().store().pool().used() < 200 << 10);
  }

  @Test
  void aFieldThatIsDueIsGoneForEveryCommandAndFailsAWatch() {
    ServerConnection client = node.connect();
    client.call("RPUSH", "ids", "h");
    client.call("HSET", "h", "stays", 1);
    fill(client, "h", 3, 1);
    fill(client, "whole", 3, 1);
    client.call("WATCH", "h");
    clock.addAndGet(1);
    assertThat(client.call("HLEN", "h").asLong()).isEqualTo(4);
    clock.addAndGet(1);
    client.call("MULTI");
    assertThat(client.call("EXEC").isNil()).isTrue();
    assertThat(client.call("EXISTS", "whole").asLong()).isZero();
    assertThat(client.call("SORT", "ids", "BY", "nosort", "GET", "*->1").asList())
        .allMatch(Resp::isNil);
    assertThat(client.call("HINCRBY", "h", 2, 5).asLong()).isEqualTo(5);
    assertThat(client.call("HKEYS", "h")).isEqualTo(Resp.array("stays", "2"));
  }

  @Test
  @Tag("slow")
  void aCacheThatCannotEvictTakesExpiriesOnlyALittlePastItsLimit() {
    ServerConnection client = node.connect();
    client.call("CONFIG", "SET", "maxmemory-policy", "noeviction");
    List<Object> names = IntStream.range(0, 100).<Object>mapToObj(i -> i).toList();
    List<Object> pairs = IntStream.range(0, 200).<Object>mapToObj(i -> i / 2).toList();
    client.call("SETRANGE", "ballast", 13 << 20, "x");
    int keys = 0;
    while (!(client.tryCall(words(List.of("HSET", keys), pairs)) instanceof Resp.Err)) {
      keys++;
    }
    int timed = 0;
    while (!(client.tryCall(words(List.of("HEXPIRE", timed, 9, "FIELDS", 100), names))
            instanceof Resp.Err)
        && timed < keys) {
      timed++;
    }
    assertThat(timed).isBetween(100, keys / 2);
    assertThat(node.node().engine().store().pool().used()).isLessThan(18 << 20);
    clock.addAndGet(10_000);
    int left = 1 + keys - timed;
    until(() -> client.call("DBSIZE").asLong() == left);
  }

  private static Object[] words(List<Object> start, List<Object> rest) {
    List<Object> words = new ArrayList<>(start);
    words.addAll(rest);
    return words.toArray();
  }

  @Test
  void aReplicaHidesWhatIsDueAndRemovesItOnlyOnceItIsMaster(@TempDir Path dir) throws IOException {
    AtomicLong ahead = new AtomicLong(clock.get());
    try (TestShard shard = new TestShard(dir)) {
      Node master = shard.add("master", config -> withClock(config, clock));
      ServerConnection client = shard.connect(master);
      for (int size : new int[] {4, 4000}) {
        client.call("HSET", "h" + size, "stays", 1);
        fill(client, "h" + size, size, 100);
      }
      Node replica = shard.add("replica", config -> withClock(config, ahead));
      ServerConnection reader = shard.connect(replica);
      ahead.addAndGet(200); // Too little for the replica to distrust its clock.
      for (String key : List.of("h4", "h4000")) {
        assertThat(reader.call("HGETALL", key)).isEqualTo(Resp.array("stays", "1"));
        assertThat(reader.call("HLEN", key).asLong()).isEqualTo(1);
        assertThat(reader.call("HRANDFIELD", key, -2)).isEqualTo(Resp.array("stays", "stays"));
        assertThat(reader.call("HGET", key, 1).isNil()).isTrue();
        client.call("HPERSIST", key, "FIELDS", 1, 1);
        assertThat(reader.call("HGET", key, 1).asText()).isEqualTo("1");
      }
      shard.assertSameData(master, replica);

      shard.awaitOnline(replica);
      shard.connectToSentinel().call("SENTINEL", "FAILOVER", "main");
      until(() -> reports(reader, "expired_fields:4002"));
      assertThat(reader.call("HLEN", "h4000").asLong()).isEqualTo(2);
    }
  }

  @Test
  @Tag("slow")
  void writesAmongFieldsThatAreDueReplayExactlyThroughASyncAndASlotMove(@TempDir Path dir)
      throws Exception {
    try (TestShard shard = new TestShard(dir)) {
      Node master = shard.add("master", config -> withClock(config, clock));
      ServerConnection client = shard.connect(master);
      Random random = new Random(1);
      churn(client, random);
      Node replica = shard.add("replica", config -> withClock(config, clock));
      churn(client, random);
      shard.assertSameData(master, replica);
      assertThat(reports(client, "sync_full:1")).isTrue();

      fill(client, "h0", 3000, 5);
      fill(client, "h1", 3, 5);
      clock.addAndGet(3);
      IntStream.range(0, 8).forEach(i -> awaitNothingDue(client, "h" + i));
      List<Resp> before = shard.digest(master);
      Node target =
          shard.add(
              "target",
              config ->
                  withClock(config, clock).join(List.of(shard.sentinelAddress()), "other", false));
      shard.move("main", "other", 0, 16_383);
      ServerConnection moved = shard.connect(target);
      until(() -> !(moved.tryCall("HLEN", "h0") instanceof Resp.Err));
      assertThat(shard.digest(target)).isEqualTo(before);
      clock.addAndGet(1000);
      until(() -> reports(moved, "keys_with_volatile_items=0"));
    }
  }

  /** Each look at a key removes some of what is due. */
  private static void awaitNothingDue(ServerConnection client, String key) {
    IntStream.range(0, 100).forEach(_ -> client.call("EXISTS", key));
  }

  /** So many fields fall due at once that the writes which follow still meet some of them. */
  private void churn(ServerConnection client, Random random) {
    for (int round = 0; round < 2; round++) {
      fill(client, "h0", 4000, 2);
      clock.addAndGet(3);
      List<List<Object>> writes = new ArrayList<>();
      for (int i = 0; i < 300; i++) {
        String key = "h" + (i < 12 ? 0 : random.nextInt(8));
        int field = random.nextInt(key.equals("h0") ? 4000 : 10);
        int millis = random.nextInt(10);
        List<Object> write =
            switch (random.nextInt(8)) {
              case 0 -> List.of("HSETNX", key, field, i);
              case 1 -> List.of("HINCRBY", key, field, 1000);
              case 2 -> List.of("HDEL", key, field);
              case 3 -> List.of("HPERSIST", key, "FIELDS", 1, field);
              case 4 -> List.of("HPEXPIRE", key, millis, "GT", "FIELDS", 1, field);
              case 5 -> List.of("HSETEX", key, "KEEPTTL", "FIELDS", 1, field, i);
              case 6 -> List.of("HGET", key, field);
              default -> List.of("HSETEX", key, "FNX", "PX", millis, "FIELDS", 1, field, i);
            };
        writes.add(write);
      }
      if (round % 2 == 0) {
        writes.addFirst(List.of("MULTI"));
        writes.add(List.of("EXEC"));
      }
      assertThat(client.pipeline(writes)).noneMatch(Resp.Err.class::isInstance);
    }
  }
}

package io.holdfast.node.commands.keys;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.holdfast.client.ServerConnection;
import io.holdfast.node.TestNode;
import io.holdfast.node.commands.Cursors;
import io.holdfast.node.store.Store;
import io.holdfast.protocol.resp.Resp;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.LongFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class KeyCommandsTest {
  private static final long START = 1_800_000_000_000L;

  private final AtomicLong clock = new AtomicLong(START);

  @RegisterExtension final TestNode node = new TestNode(config -> config.wallClock(clock::get));

  @Test
  void aScanMeetsEveryLastingKeyWhileTheTableGrowsAndShrinks() {
    ServerConnection client = node.connect();
    client.pipeline(each("SET", "lasting", 0, 2000));
    Set<String> met = new HashSet<>();
    String cursor = "0";
    int steps = 0;
    do {
      List<Resp> page = client.call("SCAN", cursor, "COUNT", 100, "MATCH", "last*").asList();
      cursor = page.get(0).asText();
      page.get(1).asList().forEach(key -> met.add(key.asText()));
      int from = steps % 5 * 4000;
      client.pipeline(each(steps++ / 5 % 2 == 0 ? "SET" : "DEL", "passing", from, from + 4000));
    } while (!cursor.equals("0"));
    assertThat(steps).as("steps, ten to a cycle").isGreaterThan(20);
    assertThat(met).hasSize(2000);
  }

  @ParameterizedTest
  @ValueSource(strings = {"SCAN", "SSCAN set", "HSCAN hash", "ZSCAN zset"})
  void aScanStartsAgainFromTheCursorOfAnotherProcess(String scan) {
    ServerConnection client = node.connect();
    client.pipeline(
        IntStream.range(0, 1000)
            .boxed()
            .flatMap(
                i ->
                    Stream.of(
                        List.of("SET", "key" + i, 1),
                        List.of("SADD", "set", "member" + i),
                        List.of("HSET", "hash", "field" + i, 1),
                        List.of("ZADD", "zset", 1, "member" + i)))
            .toList());
    LongFunction<List<Resp>> step =
        cursor -> client.call((Object[]) (scan + " " + cursor).split(" ", -1)).asList();

    List<Resp> first = step.apply(0);
    long cursor = Long.parseLong(first.getFirst().asText());
    assertThat(cursor).as("exact as a double").isBetween(1L, 1L << 53);
    assertThat(step.apply(cursor)).isNotEqualTo(first);
    long ofAnother = cursor + (1L << Cursors.POSITION_BITS);
    assertThat(step.apply(ofAnother)).isEqualTo(first);
  }

  @Test
  void aKeyLastsThroughItsDeadlineAndNoLonger() {
    ServerConnection client = node.connect();
    client.call("SET", "k", "1", "PX", 1500);
    client.call("INCR", "k");
    client.call("APPEND", "k", "x".repeat(20_000));
    client.call("RENAME", "k", "renamed");
    assertThat(client.call("TTL", "renamed").asLong()).isEqualTo(2);
    clock.addAndGet(1500);
    assertThat(client.call("PTTL", "renamed").asLong()).isZero();
    clock.incrementAndGet();
    assertThat(client.call("KEYS", "*").asList()).isEmpty();
    assertThat(client.call("RANDOMKEY").isNil()).isTrue();
    assertThat(client.call("GET", "renamed").isNil()).isTrue();
  }

  @Test
  void keysThatNobodyReadsExpireToo() {
    ServerConnection client = node.connect();
    client.pipeline(each("SET", "k", 0, 1000));
    client.pipeline(each("EXPIRE", "k", 0, 900));
    clock.addAndGet(10_000);
    await().until(() -> client.call("DBSIZE").asLong() == 100);
    assertThat(client.call("INFO").asText())
        .contains("expired_keys:900\r\n", "db0:keys=100,expires=0,");
  }

  @Test
  void aWriteWithAnOverlongKeyChangesNothing() {
    ServerConnection client = node.connect();
    String overlong = "k".repeat(Store.LONGEST_KEY + 1);
    client.call("SET", "a", "old");
    assertThat(client.tryCall("MSET", "a", "new", overlong, "v")).isInstanceOf(Resp.Err.class);
    assertThat(client.tryCall("DEL", "a", overlong)).isInstanceOf(Resp.Err.class);
    assertThat(client.call("GET", "a").asText()).isEqualTo("old");
  }

  @Test
  void aValueThatCannotFitIsRefusedAndEvictsNothing() {
    ServerConnection client = node.connect();
    client.call("CONFIG", "SET", "maxmemory", "64mb");
    client.call("SET", "a", "old");
    assertThat(client.tryCall("SETRANGE", "a", 100 << 20, "x").toString()).contains("OOM");
    assertThat(client.tryCall("SETBIT", "b", 1L << 31, 1).toString()).contains("OOM");
    assertThat(client.call("MGET", "a", "b")).isEqualTo(Resp.array("old", Resp.Nil.BULK));
  }

  @Test
  void aTimeToLiveStartsAfterALongCommandInTheSamePipeline() {
    ServerConnection client = node.connect();
    ServerConnection other = node.connect();
    other.call("CONFIG", "SET", "busy-reply-threshold", 1);
    var pipeline = List.of(List.of("EVAL", "while true do end", 0), List.of("SETEX", "k", 5, "v"));
    var replies = CompletableFuture.supplyAsync(() -> client.pipeline(pipeline));
    await().until(() -> other.tryCall("PING") instanceof Resp.Err);
    clock.addAndGet(10_000);
    other.call("SCRIPT", "KILL");
    replies.join();
    assertThat(client.call("TTL", "k").asLong()).isEqualTo(5);
  }

  @Test
  void aCommandThatCombinesTooManyKeysIsRefused() {
    ServerConnection client = node.connect();
    client.call("SADD", "s", "m");
    Object[] words = Collections.nCopies(2 + Store.MOST_OPEN_KEYS, "s").toArray();
    words[0] = "SUNIONSTORE";
    assertThat(client.tryCall(words).toString()).contains("at most 250000 keys");
    assertThat(client.call("SCARD", "s").asLong()).isEqualTo(1);
  }

  /** The command once for each key; all but DEL get the argument 5. */
  private static List<List<String>> each(String command, String prefix, int from, int to) {
    return IntStream.range(from, to)
        .mapToObj(i -> List.of(command, prefix + i, "5").subList(0, command.equals("DEL") ? 2 : 3))
        .toList();
  }
}

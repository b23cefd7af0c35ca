package io.holdfast.node.stats;

import static org.assertj.core.api.Assertions.assertThat;

import io.holdfast.client.ServerConnection;
import io.holdfast.node.TestNode;
import io.holdfast.protocol.resp.Resp;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class HotKeysTest {
  @RegisterExtension final TestNode node = new TestNode();

  @Test
  void aLateHeavyItemIsFoundAmongManyInBoundedMemory() {
    HeavyHitters<Integer> sketch = new HeavyHitters<>(64);
    Random random = new Random(1);
    for (int i = 0; i < 100_000; i++) {
      sketch.add(i >= 50_000 && i % 10 == 0 ? -1 : random.nextInt(1_000_000), 1, 1);
    }

    assertThat(sketch.size()).isLessThanOrEqualTo(64);
    assertThat(sketch.heaviestFirst(3)).hasSize(1);
    assertThat(sketch.weightOf(-1, 3)).isBetween(4900L, 5000L);
  }

  @Test
  void samplingRunsOnlyWhileSomebodyAsks() {
    HotKeys hotKeys = node.node().engine().statistics().hotKeys();
    assertThat(hotKeys.wantsSamples()).isFalse();

    node.connect().call("HF.TRAFFIC");
    assertThat(hotKeys.wantsSamples()).isTrue();

    hotKeys.tick(System.nanoTime() + HotKeys.WATCH_NANOS + 1);
    assertThat(hotKeys.wantsSamples()).isFalse();
  }

  @Test
  void theCommandsOfAScriptCountOnceWithTheirReplies() {
    ServerConnection client = node.connect();
    HotKeys hotKeys = node.node().engine().statistics().hotKeys();
    client.call("SET", "k", "x".repeat(100_000));
    hotKeys.watch(System.nanoTime());
    client.call("EVAL", "return #redis.call('GET', KEYS[1])", 1, "k");

    HotKeys.Window window = hotKeys.takeWindow();
    assertThat(window.byRequests()).extracting(HotKeys.Use::amount).containsExactly(1L);
    assertThat(window.byBytes().getFirst().amount()).isBetween(100_000L, 100_100L);
  }

  @Test
  void objectFreqTellsTheHotKeyFromTheWarmOnesOrRefuses() {
    ServerConnection client = node.connect();
    client.call("SET", "hot", "v");
    assertThat(client.tryCall("OBJECT", "FREQ", "hot").toString()).contains("holdfast top");

    client.call("CONFIG", "SET", "maxmemory-policy", "allkeys-lfu");
    List<List<String>> commands =
        new ArrayList<>(Collections.nCopies(50_000, List.of("GET", "hot")));
    List<List<String>> questions = new ArrayList<>();
    for (int i = 0; i < 2000; i++) {
      commands.addAll(Collections.nCopies(5, List.of("INCR", "warm" + i)));
      questions.add(List.of("OBJECT", "FREQ", "warm" + i));
    }
    Collections.shuffle(commands, new Random(2));
    client.pipeline(commands);

    long warmest = client.pipeline(questions).stream().mapToLong(Resp::asLong).max().orElseThrow();
    assertThat(client.call("OBJECT", "FREQ", "hot").asLong()).isGreaterThan(2 * warmest);
  }
}

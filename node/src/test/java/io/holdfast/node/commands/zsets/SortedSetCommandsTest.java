package io.holdfast.node.commands.zsets;

import static org.assertj.core.api.Assertions.assertThat;

import io.holdfast.client.ServerConnection;
import io.holdfast.node.TestNode;
import io.holdfast.node.store.EvictionPolicy;
import io.holdfast.protocol.resp.Resp;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** What a comparison with Redis cannot show. */
class SortedSetCommandsTest {
  @RegisterExtension
  final TestNode node = new TestNode(c -> c.maxMemory(16 << 20).policy(EvictionPolicy.NOEVICTION));

  private ServerConnection client;

  @BeforeEach
  void connect() {
    client = node.connect();
  }

  @Test
  void anOperationThatCannotFitChangesNothingAndKeepsNoMemory() {
    String padding = "x".repeat(4000);
    for (int i = 0; i < 2500; i++) {
      client.call("ZADD", "large", i, i + padding);
    }
    client.call("ZADD", "target", 1, "kept");

    assertThat(client.tryCall("ZUNIONSTORE", "target", 1, "large").toString()).contains("OOM");

    assertThat(texts(client.call("ZRANGE", "target", 0, -1))).containsExactly("kept");
    assertThat(client.call("ZRANGESTORE", "target", "large", 0, 999).asLong()).isEqualTo(1000);
  }

  @Test
  void aSampleHasNoRepeatsAndLeavesNoMemberOut() {
    fill(300);
    Set<String> seen = new HashSet<>();
    for (int i = 0; i < 100; i++) {
      List<String> sample = texts(client.call("ZRANDMEMBER", "z", 100));
      assertThat(sample).hasSize(100).doesNotHaveDuplicates();
      seen.addAll(sample);
    }
    assertThat(seen).hasSize(300);
  }

  @Test
  void aScanInSmallStepsListsEachMemberWithItsScore() {
    fill(5000);
    Set<String> seen = new HashSet<>();
    String cursor = "0";
    do {
      List<Resp> page = client.call("ZSCAN", "z", cursor, "COUNT", 100).asList();
      List<String> words = texts(page.get(1));
      assertThat(words.size()).isLessThan(300);
      for (int i = 0; i < words.size(); i += 2) {
        assertThat(words.get(i)).isEqualTo("m" + words.get(i + 1));
        seen.add(words.get(i));
      }
      cursor = page.get(0).asText();
    } while (!cursor.equals("0"));
    assertThat(seen).hasSize(5000);
  }

  @Test
  void aLongRemovalTakesJustItsRange() {
    fill(50_000);
    assertThat(client.call("ZREMRANGEBYSCORE", "z", 1, "(49999").asLong()).isEqualTo(49_998);
    assertThat(texts(client.call("ZRANGE", "z", 0, -1))).containsExactly("m0", "m49999");
  }

  @Test
  void aStoredResultWakesAClientThatWaits() {
    fill(200);
    ServerConnection waiter = node.connect();
    waiter.send("BZPOPMAX", "result", 0);
    assertThat(waiter.poll(Duration.ofMillis(50))).isEmpty();

    client.call("ZUNIONSTORE", "result", 1, "z", "WEIGHTS", 2);

    assertThat(texts(waiter.read())).containsExactly("result", "m199", "398");
  }

  @Test
  void outgrowingThePackedFormKeepsTheExpiry() {
    client.call("ZADD", "z", 0, "first");
    client.call("PEXPIREAT", "z", 4_000_000_000_000L);
    fill(200);
    assertThat(client.call("PEXPIRETIME", "z").asLong()).isEqualTo(4_000_000_000_000L);
  }

  private void fill(int members) {
    List<Object> words = new ArrayList<>(List.of("ZADD", "z"));
    for (int i = 0; i < members; i++) {
      words.add(i);
      words.add("m" + i);
    }
    client.call(words.toArray());
  }

  private static List<String> texts(Resp array) {
    return array.asList().stream().map(Resp::asText).toList();
  }
}

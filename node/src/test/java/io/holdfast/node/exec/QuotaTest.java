package io.holdfast.node.exec;

import static io.holdfast.node.TestShard.until;
import static org.assertj.core.api.Assertions.assertThat;

import io.holdfast.client.ServerConnection;
import io.holdfast.node.TestNode;
import io.holdfast.node.session.Quota;
import io.holdfast.protocol.resp.Resp;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** What clients hold while they wait, watch or queue. */
class QuotaTest {
  private static final int WIDE = 20_000;

  @RegisterExtension final TestNode node = new TestNode(config -> config.maxMemory(64 << 20));

  @Test
  void theGreediestIsRefusedFirstAndTheAllowanceNever() {
    Quota quota = new Quota();
    Quota.Share greedy = quota.new Share();
    assertThat(greedy.growTo(8 << 20, 9 << 20)).isTrue();
    assertThat(greedy.growTo((8 << 20) + (100 << 10), 9 << 20)).isFalse();
    assertThat(quota.new Share().growTo(900 << 10, 9 << 20)).isTrue();
    assertThat(quota.new Share().growTo(900 << 10, 9 << 20)).isFalse();
    assertThat(quota.new Share().growTo(16 << 10, 0)).isTrue();

    greedy.release();
    assertThat(quota.new Share().growTo(7 << 20, 9 << 20)).isTrue();
  }

  @Test
  void aClientThatWaitsForVeryManyKeysKeepsItsPlaceAmongOthers() {
    List<ServerConnection> line =
        List.of(block(8), block(WIDE), block(WIDE), block(8), block(WIDE), block(8));
    node.connect().call("RPUSH", "k7", 0, 1, 2, 3, 4, 5);
    for (int i = 0; i < line.size(); i++) {
      assertThat(line.get(i).read()).isEqualTo(Resp.array("k7", "" + i));
    }
  }

  @Test
  void clientsThatWaitForTooManyKeysAreRefusedUntilOthersLeave() {
    List<ServerConnection> hogs = IntStream.range(0, 19).mapToObj(_ -> block(WIDE)).toList();
    assertThat(node.connect().tryCall(blpop(WIDE)))
        .isEqualTo(
            new Resp.Err("OOM blocked clients are waiting for too many keys to add 20000 more"));
    block(1000);

    hogs.getLast().close();
    Object[] brief = blpop(WIDE);
    brief[WIDE + 1] = 0.001;
    ServerConnection next = node.connect();
    until(() -> next.tryCall(brief).isNil());
  }

  @Test
  void clientsThatWatchTooMuchLeaveRoomForOthersAndGiveItBack() {
    List<Object> words = new ArrayList<>(List.of("WATCH"));
    IntStream.range(0, 200).forEach(i -> words.add(i + "k".repeat(60_000)));
    List<ServerConnection> hogs = new ArrayList<>();
    List<Resp> answers = new ArrayList<>();
    for (int i = 0; i < 9; i++) {
      hogs.add(node.connect());
      answers.add(hogs.getLast().tryCall(words.toArray()));
    }
    assertThat(answers.getLast())
        .isEqualTo(new Resp.Err("OOM too many keys for the 96 MB that watching clients share"));
    assertThat(node.connect().call("WATCH", "a", "b")).isEqualTo(Resp.Simple.OK);

    hogs.forEach(hog -> hog.call("UNWATCH"));
    assertThat(node.connect().call(words.toArray())).isEqualTo(Resp.Simple.OK);
  }

  @Test
  void aQueueThatOutgrowsTheBudgetIsRefusedAndGivenBack() {
    ServerConnection first = node.connect();
    assertThat(queueMegabytes(first, 40)).containsOnly(new Resp.Simple("QUEUED"));
    ServerConnection second = node.connect();
    assertThat(queueMegabytes(second, 30))
        .contains(
            new Resp.Err(
                "OOM this transaction is too large for the 64 MB that open transactions share"));
    assertThat(second.tryCall("EXEC").toString()).contains("EXECABORT");

    first.call("DISCARD");
    assertThat(queueMegabytes(second, 50)).containsOnly(new Resp.Simple("QUEUED"));
  }

  private static List<Resp> queueMegabytes(ServerConnection client, int count) {
    client.call("MULTI");
    return client.pipeline(Collections.nCopies(count, List.of("SET", "k", new byte[1 << 20])));
  }

  private ServerConnection block(int keys) {
    long before = sleepers();
    ServerConnection client = node.connect();
    client.send(blpop(keys));
    until(() -> sleepers() > before);
    return client;
  }

  private static Object[] blpop(int keys) {
    List<Object> words = new ArrayList<>(List.of("BLPOP"));
    IntStream.range(0, keys).forEach(i -> words.add("k" + i));
    words.add(0);
    return words.toArray();
  }

  private long sleepers() {
    return node.node().engine().sessions().all().stream()
        .filter(session -> session.current.isSleeping())
        .count();
  }
}

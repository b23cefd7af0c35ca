package io.holdfast.node.commands.lists;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.holdfast.client.ServerConnection;
import io.holdfast.node.TestNode;
import io.holdfast.node.TestShard;
import io.holdfast.protocol.resp.Resp;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class BlockingTest {
  @RegisterExtension final TestNode node = new TestNode();
  private ServerConnection client;

  @BeforeEach
  void connect() {
    client = node.connect();
  }

  @Test
  void servesWaitersInOrderOfArrivalWhateverTheirThread() {
    List<ServerConnection> waiters = new ArrayList<>();
    List<Object> push = new ArrayList<>(List.of("RPUSH", "q"));
    for (int i = 0; i < 40; i++) {
      waiters.add(block("BLPOP", "own" + i, "q", "q", "0"));
      push.add("e" + i);
    }
    client.call(push.toArray());
    for (int i = 0; i < 40; i++) {
      assertThat(texts(waiters.get(i).read())).containsExactly("q", "e" + i);
    }
    assertThat(sleepers()).isZero();
  }

  @Test
  void aNewcomerDoesNotJumpTheLine() {
    ServerConnection first = block("BLPOP", "q", "0");
    List<Resp> replies =
        client.pipeline(List.of(List.of("RPUSH", "q", "a", "b"), List.of("BLPOP", "q", "0")));
    assertThat(texts(first.read())).containsExactly("q", "a");
    assertThat(texts(replies.get(1))).containsExactly("q", "b");
  }

  @Test
  void aClientThatIsNotReadingGivesUpItsPlaceAndWaitsOn() {
    client.call("SETRANGE", "medium", 16 << 20, "x");
    client.call("SETRANGE", "large", 60 << 20, "x");
    ServerConnection deaf = node.connect();
    deaf.send("GET", "medium");
    deaf.send("BLPOP", "q", 0);
    awaitSleepers(1);
    ServerConnection next = block("BLPOP", "q", "0");
    ServerConnection hog = node.connect();
    hog.send("GET", "large");
    // Over the output budget, clients with unread replies run nothing.
    TestShard.until(
        () ->
            node.node().engine().sessions().all().stream()
                .anyMatch(session -> session.link.outputBytes() > 48 << 20));

    client.call("RPUSH", "q", "a");
    assertThat(texts(next.read())).containsExactly("q", "a");
    hog.close();
    assertThat(deaf.read().asBytes().length).isEqualTo((16 << 20) + 1);
    client.call("RPUSH", "q", "b");
    assertThat(texts(deaf.read())).containsExactly("q", "b");
  }

  @Test
  void aPushWakesTheHeadOfTheLineAndNotTheRest() {
    List<ServerConnection> waiters =
        IntStream.range(0, 100).mapToObj(_ -> block("BLPOP", "q", "0")).toList();
    long pushedAt = node.node().engine().clock().millis() + 2;
    await().until(() -> node.node().engine().clock().millis() >= pushedAt);
    client.call("RPUSH", "q", "a");
    waiters.getFirst().read();
    client.call("LLEN", "q");
    assertThat(node.node().engine().sessions().all())
        .filteredOn(
            session -> session.current.isSleeping() && session.info.lastActiveAt() >= pushedAt)
        .hasSizeLessThanOrEqualTo(1);
  }

  @Test
  void losesAndRepeatsNothingAmongRacingClients() throws Exception {
    int each = 1500;
    List<String> taken = new ArrayList<>();
    try (var threads = Executors.newCachedThreadPool()) {
      List<Future<List<String>>> consumers = new ArrayList<>();
      for (int i = 0; i < 4; i++) {
        ServerConnection consumer = node.connect();
        String timeout = i < 2 ? "0" : "0.001";
        consumers.add(threads.submit(() -> consume(consumer, timeout, each)));
      }
      for (int i = 0; i < 4 * each; i++) {
        client.call("LPUSH", "q" + i % 2, "" + i);
      }
      for (Future<List<String>> consumer : consumers) {
        taken.addAll(consumer.get());
      }
    }
    assertThat(taken).hasSize(4 * each).doesNotHaveDuplicates();
  }

  @Test
  void timesOutNoSoonerThanAsked() {
    long start = System.nanoTime();
    assertThat(client.call("BLMOVE", "q", "r", "LEFT", "LEFT", "0.05").isNil()).isTrue();
    assertThat(Duration.ofNanos(System.nanoTime() - start)).isGreaterThan(Duration.ofMillis(50));
    assertThat(client.call("BLMPOP", "0.0001", "1", "q", "LEFT").isNil()).isTrue();
    assertThat(sleepers()).isZero();
  }

  @Test
  void aClientThatGoesAwayTakesNothing() {
    ServerConnection gone = block("BLPOP", "q", "0");
    ServerConnection next = block("BLPOP", "q", "0");
    gone.close();
    awaitSleepers(1);
    client.call("RPUSH", "q", "a");
    assertThat(texts(next.read())).containsExactly("q", "a");
  }

  @Test
  void aMoveWakesThoseWhoWaitForItsTarget() {
    ServerConnection mover = block("BRPOPLPUSH", "a", "b", "0");
    ServerConnection taker = block("BLMPOP", "0", "1", "b", "RIGHT", "COUNT", "5");
    client.call("RPUSH", "a", "x");
    assertThat(mover.read().asText()).isEqualTo("x");
    assertThat(texts(taker.read().asList().get(1))).containsExactly("x");
  }

  @Test
  void aMoveToAnotherTypeFailsAndLeavesTheElementToTheNext() {
    client.call("SET", "text", "1");
    ServerConnection mover = block("BRPOPLPUSH", "q", "text", "0");
    ServerConnection next = block("BLPOP", "q", "0");
    client.call("RPUSH", "q", "x");
    assertThat(((Resp.Err) mover.read()).code()).isEqualTo("WRONGTYPE");
    assertThat(texts(next.read())).containsExactly("q", "x");
  }

  @Test
  void sleepsThroughAnotherTypeAndAFlushAndWakesOnRename() {
    ServerConnection waiter = block("BLPOP", "q", "0");
    client.call("SET", "q", "text");
    assertThat(waiter.poll(Duration.ofMillis(30))).isEmpty();
    client.call("FLUSHALL");
    client.call("RPUSH", "other", "x");
    client.call("RENAME", "other", "q");
    assertThat(texts(waiter.read())).containsExactly("q", "x");
  }

  @Test
  void wakesWhenAListIsSwappedIntoItsDatabase() {
    ServerConnection waiter = block("BLPOP", "q", "0");
    client.call("SELECT", "1");
    client.call("RPUSH", "q", "x");
    assertThat(waiter.poll(Duration.ofMillis(30))).isEmpty();
    client.call("SWAPDB", "0", "1");
    assertThat(texts(waiter.read())).containsExactly("q", "x");
  }

  @Test
  void clientUnblockEndsTheWaitEitherWay() {
    ServerConnection waiter = node.connect();
    long id = waiter.call("CLIENT", "ID").asLong();
    waiter.send("BLPOP", "q", "0");
    awaitSleepers(1);
    assertThat(client.call("INFO", "clients").asText()).contains("blocked_clients:1\r\n");
    client.call("CLIENT", "UNBLOCK", id);
    assertThat(waiter.read().isNil()).isTrue();
    waiter.send("BLPOP", "q", "0");
    awaitSleepers(1);
    client.call("CLIENT", "UNBLOCK", id, "ERROR");
    assertThat(((Resp.Err) waiter.read()).code()).isEqualTo("UNBLOCKED");
    assertThat(client.call("INFO", "clients").asText()).contains("blocked_clients:0\r\n");
  }

  @Test
  void neitherWaitsNorIsServedInsideATransactionOrScript() {
    ServerConnection waiter = block("BLPOP", "q", "0");
    client.call("MULTI");
    client.call("BLPOP", "q", "0");
    client.call("RPUSH", "q", "mine");
    client.call("BLPOP", "q", "0");
    List<Resp> replies = client.call("EXEC").asList();
    assertThat(replies.get(0).isNil()).isTrue();
    assertThat(texts(replies.get(2))).containsExactly("q", "mine");
    assertThat(client.call("EVAL", "return redis.call('BLPOP', 'q', 0)", "0").isNil()).isTrue();
    client.call("EVAL", "redis.call('RPUSH', 'q', 'yours')", "0");
    assertThat(texts(waiter.read())).containsExactly("q", "yours");
  }

  @Test
  void aClientThatWasAlreadyWaitingIsNotToldThatAScriptIsBusy() {
    ServerConnection waiter = block("BLPOP", "q", "0");
    node.node().engine().admission().setBusyError("BUSY script");
    node.node().engine().sessions().all().stream()
        .filter(session -> session.current.isSleeping())
        .forEach(session -> session.current.interrupt(false));
    assertThat(waiter.read().isNil()).isTrue();
  }

  private static List<String> consume(ServerConnection consumer, String timeout, int count) {
    List<String> taken = new ArrayList<>();
    while (taken.size() < count) {
      Resp reply = consumer.call("BRPOP", "q0", "q1", timeout);
      if (!reply.isNil()) {
        taken.add(texts(reply).get(1));
      }
    }
    return taken;
  }

  private ServerConnection block(Object... command) {
    long before = sleepers();
    ServerConnection waiter = node.connect();
    waiter.send(command);
    awaitSleepers(before + 1);
    return waiter;
  }

  private void awaitSleepers(long count) {
    await().pollInterval(Duration.ofMillis(1)).until(() -> sleepers() == count);
  }

  private long sleepers() {
    return node.node().engine().sessions().all().stream()
        .filter(session -> session.current.isSleeping())
        .count();
  }

  private static List<String> texts(Resp array) {
    return array.asList().stream().map(Resp::asText).toList();
  }
}

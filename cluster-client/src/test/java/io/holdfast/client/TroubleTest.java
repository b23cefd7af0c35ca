package io.holdfast.client;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.holdfast.protocol.resp.Resp;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;

class TroubleTest extends Fixture {
  private static final Duration SHORT = Duration.ofMillis(300);

  private final FakeNode node = open(new FakeNode(new FakeNode.Data()));

  @Test
  void aTimeoutSaysWhetherTheWriteMayHaveRun() throws Exception {
    HoldfastClient<String> client = connect(node);
    client.async().get("k").join();
    for (String unanswered : List.of("GET", "HF.ONCE", "HF.AGAIN")) {
      node.on(unanswered, (session, words) -> null);
    }
    HoldfastClient<String> hasty = client.withTimeout(SHORT);
    assertThatThrownBy(() -> hasty.async().incr("k").join())
        .hasCauseInstanceOf(OutcomeUnknownException.class);
    assertThatThrownBy(() -> hasty.get("k")).isInstanceOf(UnavailableException.class);
    node.close();
    until(() -> catchThrowable(() -> hasty.incr("k")) instanceof UnavailableException);
    assertThatThrownBy(() -> hasty.incr("k")).hasMessageContaining(node.address().toString());
  }

  @Test
  void noTimeoutInterruptOrCancellationHandsOverAReply() throws Exception {
    FakeServer echo = open(new FakeServer("standalone"));
    AtomicInteger served = new AtomicInteger();
    echo.on(
        "GET",
        (session, words) -> {
          Thread.sleep(served.incrementAndGet() % 50 == 0 ? 3 : 0);
          return words.get(1);
        });
    HoldfastClient<String> client = connect(echo);
    for (int threads : new int[] {1, 8}) {
      results(inThreads(threads, seed -> misbehave(client, seed)));
    }
  }

  private static boolean misbehave(HoldfastClient<String> client, int seed) {
    Random random = new Random(seed);
    for (int i = 0; i < 400; i++) {
      String key = seed + ":" + i;
      try {
        switch (random.nextInt(4)) {
          case 0 -> client.async().get("cancelled").cancel(true);
          case 1 -> assertThat(client.withTimeout(Duration.ofMillis(1)).get(key)).isEqualTo(key);
          case 2 -> {
            Thread.currentThread().interrupt();
            assertThat(client.get(key)).isEqualTo(key);
          }
          default ->
              assertThatThrownBy(() -> client.run(Command.read("GET").key(key), Resp::asLong))
                  .hasMessageContaining("integer");
        }
      } catch (UnavailableException expected) {
        assertThat(expected).hasMessageMatching(".*(interrupted|no reply).*");
      }
      Thread.interrupted();
      assertThat(client.get(key + "!")).isEqualTo(key + "!");
    }
    return true;
  }

  @Test
  void aSilentConnectionIsReplaced() throws Exception {
    HoldfastClient<String> client = connect(node);
    openDirectLine(client, node);
    node.sessions.forEach(session -> session.blackHole = true);
    assertThat(client.incr("n")).isEqualTo(1);
  }

  @Test
  void aServerBusyWithALongCommandIsWaitedFor() {
    FakeServer valkey = open(new FakeServer("standalone"));
    Object onlyThread = new Object();
    FakeServer.Handler hello = valkey.handler("HELLO");
    valkey.on(
        "HELLO",
        (session, words) -> {
          synchronized (onlyThread) {
            return hello.handle(session, words);
          }
        });
    valkey.on(
        "INCR",
        (session, words) -> {
          synchronized (onlyThread) {
            Thread.sleep(1500);
            session.send(new Resp.Int(1));
            return null;
          }
        });
    assertThat(connect(valkey).incr("n")).isEqualTo(1);
  }

  @Test
  void aDeadShardsQueueIsBoundedAndTheOtherShardServes() throws Exception {
    FakeNode dead = new FakeNode(new FakeNode.Data());
    dead.close();
    FakeSentinel sentinel = open(new FakeSentinel());
    sentinel.appoint(node, dead);
    HoldfastClient<String> client = connect(sentinel);
    String value = "x".repeat(100_000);
    List<CompletableFuture<Void>> calls = new ArrayList<>();
    for (int i = 0; i < 1000; i++) {
      calls.add(client.async().set("foo", value));
    }
    assertThat(calls.stream().filter(call -> !call.isDone()).count()).isBetween(300L, 340L);
    assertThatThrownBy(calls.get(999)::join).hasCauseInstanceOf(UnavailableException.class);
    assertThat(client.async().incr("bar").join()).isEqualTo(1);

    calls.forEach(call -> call.cancel(false));
    until(() -> client.engine().router.routes().master(16_383).pending.get() == 0);
  }

  @Test
  void refusedWritesWaitAndKeepTheirOrder() {
    FakeServer valkey = open(new FakeServer("standalone"));
    List<String> applied = new ArrayList<>();
    valkey.on(
        "SET",
        (session, words) -> {
          if (valkey.count("SET") <= 30) {
            return new Resp.Err("LOADING the dataset");
          }
          applied.add(words.get(2).asText());
          return Resp.Simple.OK;
        });
    Pipeline<String> pipeline = connect(valkey).pipeline();
    List<String> values = List.of("a", "b", "c", "d", "e");
    values.forEach(value -> pipeline.set("k", value).isDone());
    pipeline.execute();
    assertThat(applied).isEqualTo(values);
  }

  @Test
  void blockingInACallbackFailsInsteadOfDeadlocking() {
    HoldfastClient<String> client = connect(node);
    assertThatThrownBy(() -> client.engine().threads.io().submit(() -> client.get("k")).get())
        .hasCauseInstanceOf(IllegalStateException.class);
  }

  @Test
  void closingEndsWaitingCalls() throws Exception {
    HoldfastClient<String> client = connect(node);
    node.on("BLPOP", (session, words) -> null);
    node.on("GET", (session, words) -> null);
    Future<?> read = client.async().get("k");
    Future<?> pop = client.async().blpop(Duration.ofHours(1), "q");
    until(() -> node.count("BLPOP") == 1);
    client.close();
    assertThatThrownBy(read::get).hasCauseInstanceOf(UnavailableException.class);
    assertThatThrownBy(pop::get).hasCauseInstanceOf(OutcomeUnknownException.class);
    assertThatThrownBy(() -> client.get("k")).isInstanceOf(IllegalStateException.class);
    until(node.sessions::isEmpty);
  }

  @Test
  void aCancelledBlockingCommandGivesUpItsConnection() {
    HoldfastClient<String> client = connect(node);
    CompletableFuture<FakeServer.Session> blocked = new CompletableFuture<>();
    node.on("BLPOP", (session, words) -> blocked.complete(session) ? null : Resp.Nil.BULK);
    Future<?> pop = client.async().blpop(Duration.ofHours(1), "q");
    FakeServer.Session session = blocked.join();
    assertThat(client.incr("n")).isEqualTo(1);
    pop.cancel(false);
    until(() -> !node.sessions.contains(session));
  }

  @Test
  void connectingNamesWhatWentWrong() throws Exception {
    node.on("HELLO", (session, words) -> new Resp.Err("WRONGPASS invalid password"));
    assertThatThrownBy(() -> connect(node)).isInstanceOf(ServerException.class);
    node.close();
    assertThatThrownBy(
            () ->
                HoldfastClient.builder(node.address().toString())
                    .timeout(Duration.ofMillis(500))
                    .connect())
        .isInstanceOf(UnavailableException.class)
        .hasMessageStartingWith("cannot connect to [" + node.address());
    for (String uri :
        List.of("http://:secret@host:1", "holdfast://", "holdfast://:secret@h/x", "h:0")) {
      assertThatThrownBy(() -> HoldfastClient.builder(uri))
          .isInstanceOf(IllegalArgumentException.class)
          .hasMessageNotContaining("secret");
    }
  }
}

package io.holdfast.client;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.holdfast.protocol.resp.Resp;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

class ExactlyOnceTest extends Fixture {
  private final FakeNode.Data data = new FakeNode.Data();
  private final FakeNode node = open(new FakeNode(data));

  @Test
  void aLostReplyIsFetchedAgainAndALostRequestIsRun() {
    HoldfastClient<String> client = connect(node);
    node.repliesToLose.set(2);
    assertThat(client.incr("n")).isEqualTo(1);
    node.requestsToLose.set(2);
    assertThat(client.incr("n")).isEqualTo(2);
    assertThat(node.count("INCR")).isEqualTo(2);
    assertThat(node.count("HF.AGAIN")).isEqualTo(4);
  }

  @Test
  void soIsOneLostOnTheDirectLine() {
    HoldfastClient<String> client = connect(node);
    openDirectLine(client, node);
    node.repliesToLose.set(1);
    assertThat(client.incr("n")).isEqualTo(1);
    assertThat(client.get("n")).isEqualTo("1");
  }

  @Test
  void countsEveryCallThroughTwentyFailovers() throws Exception {
    FakeSentinel sentinel = open(new FakeSentinel());
    sentinel.appoint(node);
    HoldfastClient<String> client = connect(sentinel);
    AtomicBoolean stop = new AtomicBoolean();
    var callers =
        inThreads(
            64,
            thread -> {
              List<Long> seen = new ArrayList<>();
              while (!stop.get()) {
                seen.add(client.incr("n"));
              }
              return seen;
            });
    FakeNode master = node;
    for (int kill = 0; kill < 20; kill++) {
      FakeNode dying = master;
      until(() -> dying.count("INCR") > 100);
      dying.close();
      master = open(new FakeNode(data));
      sentinel.appoint(master);
    }
    stop.set(true);
    List<Long> seen = results(callers).stream().flatMap(List::stream).sorted().toList();
    assertThat(seen).isEqualTo(LongStream.rangeClosed(1, seen.size()).boxed().toList());
    assertThat(client.get("n")).isEqualTo(Integer.toString(seen.size()));
    // A writer for each caller, and one for the direct line that each of the 21 masters may get.
    assertThat(data.replies).hasSizeLessThanOrEqualTo(64 + 21);
  }

  @Test
  void asyncWritesKeepTheirOrderThroughBrokenConnections() {
    HoldfastClient<String> client = connect(node);
    List<CompletableFuture<Long>> calls = new ArrayList<>();
    node.repliesToLose.set(3);
    for (int i = 0; i < 3000; i++) {
      calls.add(client.async().incr("n"));
    }
    assertThat(calls.stream().map(CompletableFuture::join).toList())
        .isEqualTo(LongStream.rangeClosed(1, 3000).boxed().toList());
  }

  @Test
  void aReadThatIsSentAgainDoesNotSeeItsThreadsLaterWrite() {
    HoldfastClient<String> client = connect(node);
    for (int round = 0; round < 5; round++) {
      client.set("job", "payload");
      loseTheNextReadsReplyButRunWhatFollows();
      Pipeline<String> pipeline = client.pipeline();
      CompletableFuture<String> taken = pipeline.get("job");
      CompletableFuture<Long> deleted = pipeline.del("job");
      pipeline.execute();
      assertThat(taken).isCompletedWithValue("payload");
      assertThat(deleted).isCompletedWithValue(1L);
    }
  }

  @Test
  void aWriteWaitsForAReadOfItsKeyThatIsAlreadyOnItsWay() {
    HoldfastClient<String> client = connect(node);
    client.set("job", "payload");
    loseTheNextReadsReplyButRunWhatFollows();
    CompletableFuture<String> taken = client.async().get("job");
    until(() -> node.count("GET") > 0);
    assertThat(client.del("job")).isEqualTo(1);
    assertThat(taken.join()).isEqualTo("payload");
  }

  @Test
  void aPipelineOfReadsAndWritesIsRecordedOnlyWhereTheyShareAKey() {
    Deque<Call<?>> backlog = new ArrayDeque<>();
    for (Command command :
        List.of(
            Command.read("GET").key("a"),
            Command.read("GET").key("b"),
            Command.write("DEL").key("a"),
            Command.write("DEL").key("c"),
            Command.read("GET").key("a"))) {
      backlog.add(new Call<>(command, reply -> reply, 0, 0));
    }
    ReadOrder order = new ReadOrder();
    List<Boolean> recorded = new ArrayList<>();
    while (!backlog.isEmpty() && order.admitsFirst(backlog)) {
      recorded.add(backlog.getFirst().runsOnce);
      order.sent(backlog.remove());
    }
    assertThat(recorded).containsExactly(true, false, true, true, false);
  }

  /** The connection answers nothing from that read on, and breaks a little later. */
  private void loseTheNextReadsReplyButRunWhatFollows() {
    FakeServer.Handler get = node.handler("GET");
    node.on(
        "GET",
        (session, words) -> {
          node.on("GET", get);
          session.mute = true;
          CompletableFuture.delayedExecutor(50, TimeUnit.MILLISECONDS).execute(session::close);
          return get.handle(session, words);
        });
  }

  @Test
  void aTransactionThatRanIsNotReportedAsDiscardedWhenItsResendIsRefused() {
    HoldfastClient<String> client = connect(node);
    FakeServer.Handler again = node.handler("HF.AGAIN");
    node.on(
        "HF.AGAIN",
        (session, words) -> {
          node.on("HF.AGAIN", again);
          session.queued = null;
          return new Resp.Err("EXECABORT Transaction discarded because of: MASTERDOWN no lease");
        });
    Transaction<String> transaction = client.transaction();
    CompletableFuture<Long> result = transaction.incr("n");
    node.repliesToLose.set(1);
    assertThat(transaction.execute()).isTrue();
    assertThat(result).isCompletedWithValue(1L);
  }

  @Test
  void aResendWhoseMultiIsDeniedHasAnUnknownOutcome() {
    HoldfastClient<String> client = connect(node);
    FakeServer.Handler multi = node.handler("MULTI");
    node.on(
        "MULTI",
        (session, words) ->
            node.count("MULTI") == 1 ? multi.handle(session, words) : new Resp.Err("NOPERM no"));
    Transaction<String> transaction = client.transaction();
    CompletableFuture<Long> result = transaction.incr("n");
    node.repliesToLose.set(1);
    assertThatThrownBy(transaction::execute).isInstanceOf(OutcomeUnknownException.class);
    assertThat(result).isCompletedExceptionally();
  }

  @Test
  void aForgottenRecordMakesTheOutcomeUnknown() {
    data.forgetful = true;
    HoldfastClient<String> client = connect(node);
    node.requestsToLose.set(1);
    assertThatThrownBy(() -> client.incr("n")).isInstanceOf(OutcomeUnknownException.class);
    assertThat(client.incr("n")).isEqualTo(1);
  }

  @Test
  void anotherServerGetsAWriteOnlyOnceButAReadAgain() {
    FakeServer valkey = open(new FakeServer("standalone"));
    FakeServer.Handler hangsUpOnce =
        (session, words) -> {
          if (valkey.count(words.get(0).asText()) == 1) {
            session.close();
          }
          return Resp.bulk("7");
        };
    valkey.on("INCR", hangsUpOnce);
    valkey.on("GET", hangsUpOnce);
    HoldfastClient<String> client = connect(valkey);
    assertThatThrownBy(() -> client.incr("n")).isInstanceOf(OutcomeUnknownException.class);
    assertThat(client.get("n")).isEqualTo("7");
    assertThat(valkey.count("INCR")).isEqualTo(1);
  }

  @Test
  void aResendIsWithheldFromASuccessorThatCannotDeduplicate() {
    HoldfastClient<String> client = connect(node);
    client.async().get("n").join();
    node.on("HF.HELLO", (session, words) -> new Resp.Err("ERR unknown command"));
    node.repliesToLose.set(1);
    assertThatThrownBy(() -> client.async().incr("n").join())
        .hasCauseInstanceOf(OutcomeUnknownException.class);
    assertThat(client.get("n")).isEqualTo("1");
  }

  @Test
  void aTransactionIsAppliedOnce() {
    HoldfastClient<String> client = connect(node);
    for (String[] watched : new String[][] {{}, {"n"}}) {
      client.del("n");
      Transaction<String> transaction = client.transaction(watched);
      CompletableFuture<Long> first = transaction.incr("n");
      CompletableFuture<Long> second = transaction.incr("n");
      node.repliesToLose.set(1);
      assertThat(transaction.execute()).isTrue();
      assertThat(first).isCompletedWithValue(1L);
      assertThat(second).isCompletedWithValue(2L);
      assertThat(client.get("n")).isEqualTo("2");
    }
  }

  @Test
  void aTransactionThatLostItsWatchDoesNotRun() {
    HoldfastClient<String> client = connect(node);
    Transaction<String> transaction = client.transaction("n");
    CompletableFuture<Long> result = transaction.incr("n");
    node.requestsToLose.set(1);
    assertThat(transaction.execute()).isFalse();
    assertThat(result).isCancelled();
    assertThat(client.get("n")).isNull();
  }

  @Test
  void aTransactionWhoseMultiIsRefusedRunsNothing() {
    FakeNode strict = open(new FakeNode(new FakeNode.Data()));
    strict.on("MULTI", (session, words) -> new Resp.Err("NOPERM no MULTI for this user"));
    HoldfastClient<String> limited = connect(strict);
    for (String[] watched : new String[][] {{}, {"n"}}) {
      Transaction<String> transaction = limited.transaction(watched);
      CompletableFuture<Long> result = transaction.incr("n");
      assertThatThrownBy(transaction::execute)
          .isInstanceOf(ServerException.class)
          .hasMessageContaining("NOPERM");
      assertThat(result).isCompletedExceptionally();
      assertThat(limited.get("n")).isNull();
    }
  }
}

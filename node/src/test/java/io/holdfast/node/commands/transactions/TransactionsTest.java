package io.holdfast.node.commands.transactions;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.holdfast.client.ServerConnection;
import io.holdfast.node.TestNode;
import io.holdfast.node.cluster.ServingState;
import io.holdfast.protocol.resp.Resp;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class TransactionsTest {
  private static final int ACCOUNTS = 8;
  private static final int ROUNDS = 300;

  @RegisterExtension final TestNode node = new TestNode();

  @Test
  void transfersAcrossPartitionsAreNeverSeenHalfDone() {
    inParallel(
        client -> {
          for (int i = 0; i < ROUNDS; i++) {
            transact(
                client,
                List.of(
                    List.of("DECRBY", i % ACCOUNTS, i),
                    List.of("INCRBY", (i * 3 + 1) % ACCOUNTS, i)));
            Resp balances =
                transact(
                    client,
                    IntStream.range(0, ACCOUNTS).mapToObj(n -> List.of("INCRBY", n, 0)).toList());
            assertThat(balances.asList().stream().mapToLong(Resp::asLong).sum()).isZero();
          }
        });
  }

  /** On READONLY, redis-py asks a sentinel again. On EXECABORT, Celery's worker exits. */
  @Test
  void aTransactionQueuedBeforeTheNodeBecameAReplicaGetsReadonly() {
    ServerConnection client = node.connect();
    client.call("SET", "k", "old");
    client.call("MULTI");
    client.call("SET", "k", "new");
    ServingState replica = new ServingState(ServingState.Mode.REPLICA, Long.MAX_VALUE);
    node.node().engine().admission().setServingState(replica);

    assertThatThrownBy(() -> client.call("EXEC")).hasMessageStartingWith("READONLY");
    assertThat(client.call("GET", "k").asText()).isEqualTo("old");
  }

  @Test
  void checkAndSetLosesNoUpdate() {
    ServerConnection reader = node.connect();
    reader.call("SET", "n", 0);
    inParallel(
        client -> {
          for (int done = 0; done < ROUNDS; ) {
            client.call("WATCH", "n");
            long next = Long.parseLong(client.call("GET", "n").asText()) + 1;
            done += transact(client, List.of(List.of("SET", "n", next))).isNil() ? 0 : 1;
          }
        });
    assertThat(reader.call("GET", "n").asText()).isEqualTo("" + 4 * ROUNDS);
  }

  @Test
  void aWatchedKeyThatExpiresFailsTheTransaction() {
    ServerConnection client = node.connect();
    Resp existed;
    do {
      client.call("UNWATCH");
      existed =
          client
              .pipeline(
                  List.of(
                      List.of("SET", "k", 1, "PX", 20),
                      List.of("WATCH", "k"),
                      List.of("EXISTS", "k")))
              .getLast();
    } while (existed.asLong() == 0);
    long expired = System.currentTimeMillis() + 21;
    await().until(() -> System.currentTimeMillis() > expired);
    assertThat(transact(client, List.of()).isNil()).isTrue();
    assertThat(transact(client, List.of())).isEqualTo(Resp.array());
  }

  @Test
  void aLongTransactionRunsWhole() {
    ServerConnection client = node.connect();
    List<Resp> replies =
        transact(client, Collections.nCopies(20_000, List.of("INCR", "n"))).asList();
    assertThat(replies).hasSize(20_000).endsWith(new Resp.Int(20_000));
  }

  @Test
  void aRefusedWatchFailsTheTransactionAndItsKeysAreReleased() {
    ServerConnection client = node.connect();
    Object[] tooMany =
        Stream.concat(Stream.of("WATCH"), IntStream.rangeClosed(0, 250_000).boxed()).toArray();
    assertThat(client.tryCall(tooMany))
        .isEqualTo(new Resp.Err("ERR a client may watch at most 250000 keys"));
    assertThat(transact(client, List.of()).isNil()).isTrue();
    assertThat(client.call("WATCH", "k")).isEqualTo(Resp.Simple.OK);
  }

  private static Resp transact(ServerConnection client, List<? extends List<?>> commands) {
    List<List<?>> all = new ArrayList<>(commands);
    all.addFirst(List.of("MULTI"));
    all.addLast(List.of("EXEC"));
    return client.pipeline(all).getLast();
  }

  private void inParallel(Consumer<ServerConnection> work) {
    Stream.generate(node::connect)
        .limit(4)
        .map(
            client ->
                CompletableFuture.runAsync(
                    () -> work.accept(client), task -> new Thread(task).start()))
        .toList()
        .forEach(CompletableFuture::join);
  }
}

package io.holdfast.node.commands.connection;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.holdfast.client.ServerConnection;
import io.holdfast.node.TestNode;
import io.holdfast.protocol.resp.Resp;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ClientCommandsTest {
  @RegisterExtension final TestNode node = new TestNode();

  @Test
  void listsAndClosesOtherClients() {
    ServerConnection admin = node.connect();
    ServerConnection other = node.connect();
    long id = other.call("CLIENT", "ID").asLong();
    other.call("CLIENT", "SETNAME", "worker");
    other.call("CLIENT", "SETINFO", "LIB-NAME", "lib");
    other.call("SELECT", 3);
    other.call("PSUBSCRIBE", "*");
    assertThat(admin.call("CLIENT", "LIST", "TYPE", "pubsub").asText())
        .startsWith("id=" + id + " addr=127.0.0.1:")
        .contains(
            " name=worker ",
            " flags=P capa= db=3 sub=0 psub=1 ssub=0 multi=-1 watch=0 ",
            " cmd=psubscribe ",
            "name=lib ")
        .hasLineCount(1);

    assertThat(admin.call("CLIENT", "KILL", "USER", "default").asLong()).isEqualTo(1);
    assertThatThrownBy(other::read).hasMessageContaining("closed the connection");
    await().untilAsserted(() -> assertThat(admin.call("CLIENT", "LIST").asText()).hasLineCount(1));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "NAME worker",
        "NOT-NAME admin",
        "LIB-VER 1.2",
        "DB 3 IP 127.0.0.1",
        "NOT-DB 0",
        "FLAGS eT",
        "NOT-FLAGS N",
        "CAPA r",
        "SKIPME yes",
        "ID 2 7 NOT-ID 1 7"
      })
  void filtersPickAClient(String filter) {
    ServerConnection admin = node.connect();
    admin.call("CLIENT", "SETNAME", "admin");
    ServerConnection other = node.connect();
    Stream.of(
            "CLIENT SETNAME worker",
            "CLIENT SETINFO LIB-VER 1.2",
            "CLIENT NO-EVICT on",
            "CLIENT NO-TOUCH on",
            "CLIENT CAPA redirect",
            "SELECT 3",
            "WATCH a b a")
        .forEach(line -> other.call((Object[]) line.split(" ")));
    assertThat(admin.call((Object[]) ("CLIENT LIST " + filter).split(" ")).asText())
        .hasLineCount(1)
        .contains(" name=worker ", " watch=2 ");
  }

  @Test
  void aPauseOfWritesLetsReadsThroughUntilItIsLifted() {
    ServerConnection admin = node.connect();
    ServerConnection writer = node.connect();
    ServerConnection queuer = node.connect();
    queuer.call("MULTI");
    queuer.call("INCR", "n");
    admin.call("CLIENT", "PAUSE", 600_000, "WRITE");
    writer.send("SET", "k", "v");
    queuer.send("EXEC");
    assertThat(writer.poll(Duration.ofMillis(150))).isEmpty();
    assertThat(admin.call("EXISTS", "k", "n").asLong()).isZero();
    admin.call("CLIENT", "UNPAUSE");
    assertThat(writer.read().asText()).isEqualTo("OK");
    assertThat(queuer.read().asList()).containsExactly(new Resp.Int(1));
  }

  @Test
  void aPauseOfEverythingEndsByItself() {
    ServerConnection client = node.connect();
    long start = System.nanoTime();
    client.call("CLIENT", "PAUSE", 150);
    client.call("PING");
    assertThat(Duration.ofNanos(System.nanoTime() - start)).isGreaterThan(Duration.ofMillis(149));
  }

  @Test
  void unblocksWithNilOrAnError() {
    ServerConnection admin = node.connect();
    ServerConnection waiter = node.connect();
    long id = waiter.call("CLIENT", "ID").asLong();
    assertThat(admin.call("CLIENT", "UNBLOCK", id).asLong()).isZero();
    for (String how : List.of("ERROR", "TIMEOUT")) {
      waiter.send("BLPOP", "queue", 0);
      await().until(() -> admin.call("INFO").asText().contains("blocked_clients:1\r\n"));
      assertThat(admin.call("CLIENT", "UNBLOCK", id, how).asLong()).isEqualTo(1);
      assertThat(waiter.read())
          .isEqualTo(
              how.equals("ERROR")
                  ? new Resp.Err("UNBLOCKED client unblocked via CLIENT UNBLOCK")
                  : Resp.Nil.ARRAY);
    }
  }

  @Test
  void dropsRepliesOnRequest() {
    ServerConnection client = node.connect();
    client.send("CLIENT", "REPLY", "SKIP");
    client.send("INCR", "n");
    assertThat(client.call("INCR", "n").asLong()).isEqualTo(2);
    client.send("CLIENT", "REPLY", "OFF");
    client.send("CLIENT", "REPLY", "SKIP");
    client.send("INCR", "n");
    client.send("INCR", "n");
    assertThat(client.call("CLIENT", "REPLY", "ON")).isEqualTo(Resp.Simple.OK);
    assertThat(client.call("GET", "n").asLong()).isEqualTo(4);
  }

  @Test
  void underNoTouchOnlyTouchUsesAKey() {
    ServerConnection client = node.connect();
    client.call("SET", "k", "v");
    client.call("CONFIG", "SET", "maxmemory-policy", "allkeys-lfu");
    client.call("CLIENT", "NO-TOUCH", "ON");
    long before = client.call("OBJECT", "FREQ", "k").asLong();
    client.call("GET", "k");
    client.call("TOUCH", "k");
    assertThat(client.call("OBJECT", "FREQ", "k").asLong()).isEqualTo(before + 1);
  }
}

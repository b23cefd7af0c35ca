package io.holdfast.node.commands.connection;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.holdfast.client.ServerConnection;
import io.holdfast.node.TestNode;
import io.holdfast.protocol.resp.Resp;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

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
            " flags=P db=3 sub=0 psub=1 ssub=0 multi=-1 ",
            " cmd=psubscribe ",
            "name=lib ")
        .hasLineCount(1);

    assertThat(admin.call("CLIENT", "KILL", "USER", "default").asLong()).isEqualTo(1);
    assertThatThrownBy(other::read).hasMessageContaining("closed the connection");
    await().untilAsserted(() -> assertThat(admin.call("CLIENT", "LIST").asText()).hasLineCount(1));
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
    client.call("CLIENT", "NO-TOUCH", "ON");
    long before = client.call("OBJECT", "FREQ", "k").asLong();
    client.call("GET", "k");
    client.call("TOUCH", "k");
    assertThat(client.call("OBJECT", "FREQ", "k").asLong()).isEqualTo(before + 1);
  }
}

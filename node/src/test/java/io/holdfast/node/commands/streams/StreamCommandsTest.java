package io.holdfast.node.commands.streams;

import static org.assertj.core.api.Assertions.assertThat;

import io.holdfast.client.ServerConnection;
import io.holdfast.node.TestNode;
import io.holdfast.protocol.resp.Resp;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** What the differential test cannot draw: clocks, notifications and a full node. */
class StreamCommandsTest {
  @RegisterExtension final TestNode node = new TestNode();

  @Test
  void anIdFollowsTheClockUnlessThatIsBehindTheLastId() {
    ServerConnection client = node.connect();
    long before = System.currentTimeMillis();
    String id = client.call("XADD", "s", "*", "a", 1).asText();
    assertThat(Long.parseLong(id.replace("-0", ""))).isBetween(before - 1000, before + 60_000);
    client.call("XSETID", "s", "9000000000000-18446744073709551615");
    assertThat(client.call("XADD", "s", "*", "a", 1).asText()).isEqualTo("9000000000001-0");
    assertThat(client.call("XADD", "s", "*", "a", 1).asText()).isEqualTo("9000000000001-1");
  }

  @Test
  void changesAreAnnounced() {
    ServerConnection client = node.connect();
    client.call("CONFIG", "SET", "notify-keyspace-events", "Kt");
    ServerConnection listener = node.connect();
    listener.call("SUBSCRIBE", "__keyspace@0__:s");
    client.call("XGROUP", "CREATE", "s", "g", 0, "MKSTREAM");
    client.call("XADD", "s", 1, "a", 1);
    client.call("XADD", "s", "MAXLEN", 1, 2, "a", 1);
    client.call("XREADGROUP", "GROUP", "g", "c", "STREAMS", "s", ">");
    client.call("XACK", "s", "g", 2);
    client.call("XDEL", "s", 2);
    client.call("XSETID", "s", 5);
    client.call("XGROUP", "SETID", "s", "g", 0);
    client.call("XGROUP", "DELCONSUMER", "s", "g", "c");
    client.call("XGROUP", "DESTROY", "s", "g");
    for (String event :
        List.of(
            "xgroup-create",
            "xadd",
            "xadd",
            "xtrim",
            "xgroup-createconsumer",
            "xdel",
            "xsetid",
            "xgroup-setid",
            "xgroup-delconsumer",
            "xgroup-destroy")) {
      assertThat(listener.read().asList().getLast().asText()).isEqualTo(event);
    }
  }

  @Test
  void aFullQueueCanBeDrained() {
    ServerConnection client = node.connect();
    client.call("CONFIG", "SET", "maxmemory-policy", "noeviction");
    client.call("CONFIG", "SET", "maxmemory", "32mb");
    client.call("XGROUP", "CREATE", "s", "g", 0, "MKSTREAM");
    String job = "j".repeat(50_000);
    Resp reply;
    do {
      reply = client.tryCall("XADD", "s", "1-*", "job", job);
    } while (!(reply instanceof Resp.Err));
    assertThat(reply.toString()).contains("OOM");
    client.call("XREADGROUP", "GROUP", "g", "c", "COUNT", 20, "STREAMS", "s", ">");
    assertThat(client.call("XACK", "s", "g", "1-0", "1-19")).isEqualTo(new Resp.Int(2));
    assertThat(client.call("XTRIM", "s", "MINID", "1-20")).isEqualTo(new Resp.Int(20));
    assertThat(client.call("XADD", "s", "2-0", "job", job).asText()).isEqualTo("2-0");
  }
}

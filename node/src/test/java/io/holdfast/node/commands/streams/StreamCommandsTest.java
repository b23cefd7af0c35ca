package io.holdfast.node.commands.streams;

import static io.holdfast.node.TestShard.until;
import static org.assertj.core.api.Assertions.assertThat;

import io.holdfast.client.ServerConnection;
import io.holdfast.node.TestNode;
import io.holdfast.node.rdb.DumpPayload;
import io.holdfast.node.rdb.Slice;
import io.holdfast.node.value.stream.StreamType;
import io.holdfast.protocol.resp.Resp;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What the differential test cannot draw: clocks, notifications, waiting and memory. */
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
  void anEntryWakesEveryPlainReaderAndTheFirstConsumerOfEachGroup() {
    ServerConnection client = node.connect();
    client.call("XGROUP", "CREATE", "s", "a", 0, "MKSTREAM");
    client.call("XGROUP", "CREATE", "s", "b", 0);
    List<ServerConnection> ofA =
        block(client, 6, "XREADGROUP GROUP a c COUNT 1 BLOCK 0 STREAMS s >");
    List<ServerConnection> ofB =
        block(client, 6, "XREADGROUP GROUP b c COUNT 1 BLOCK 0 STREAMS s >");
    List<ServerConnection> plain = block(client, 2, "XREAD BLOCK 0 STREAMS s $");
    client.call("XADD", "s", "7-0", "job", 1);
    for (var reader : List.of(ofA.getFirst(), ofB.getFirst(), plain.getFirst(), plain.getLast())) {
      assertThat(reader.read().toString()).contains("7-0");
    }

    // Each consumer that leaves passes the turn on.
    client.pipeline(Collections.nCopies(5, List.of("XADD", "s", "7-*", "job", 1)));
    for (int i = 1; i < 6; i++) {
      assertThat(ofA.get(i).read().toString()).contains("7-" + i);
      assertThat(ofB.get(i).read().toString()).contains("7-" + i);
    }
    List<ServerConnection> late = block(client, 3, "XREADGROUP GROUP a c BLOCK 0 STREAMS s >");
    client.call("DEL", "s");
    late.forEach(reader -> assertThat(reader.read().toString()).contains("NOGROUP"));
  }

  /** Blocks new clients, one after another. */
  private List<ServerConnection> block(ServerConnection observer, int clients, String command) {
    List<ServerConnection> readers = new ArrayList<>();
    for (int i = 0; i < clients; i++) {
      long before = blocked(observer);
      readers.add(node.connect());
      readers.getLast().send((Object[]) command.split(" ", -1));
      until(() -> blocked(observer) > before);
    }
    return readers;
  }

  private static long blocked(ServerConnection client) {
    return client
        .call("CLIENT", "LIST")
        .asText()
        .lines()
        .filter(line -> line.contains("flags=b"))
        .count();
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 500})
  void restoreExpectsTheMemoryOfGroupsAndPendingEntries(int entries) {
    ServerConnection client = node.connect();
    client.pipeline(Collections.nCopies(entries, List.of("XADD", "s", "*", "a", 1)));
    for (int group = 0; group < 20; group++) {
      client.call("XGROUP", "CREATE", "s", group, 0);
      client.call("XREADGROUP", "GROUP", group, "c", "STREAMS", "s", ">");
    }
    byte[] payload = client.call("DUMP", "s").asBytes();
    client.call("RESTORE", "copy", 0, payload);
    long taken = client.call("MEMORY", "USAGE", "copy").asLong();
    var summary = DumpPayload.open(Slice.of(payload), 1 << 20).validate();
    assertThat(new StreamType().bytesToRestore(summary)).isBetween(taken, 3 * taken);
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

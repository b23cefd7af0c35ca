package io.holdfast.node.tracking;

import static io.holdfast.node.tracking.Listener.EVERYTHING;
import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;

import io.holdfast.client.ServerConnection;
import io.holdfast.node.TestNode;
import io.holdfast.node.TestShard;
import io.holdfast.protocol.Ports;
import io.holdfast.protocol.resp.Resp;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** CLIENT TRACKING on a node that stands alone. */
class TrackingTest {
  private final int memcachedPort = Ports.free();

  @RegisterExtension
  final TestNode node =
      new TestNode(config -> config.maxMemory(16 << 20).memcachedPort(memcachedPort));

  @Test
  void aReadKeyIsInvalidatedOnceWhateverChangesIt() throws IOException {
    Listener client = Listener.on(node.connect());
    ServerConnection writer = node.connect();
    for (List<?> write :
        List.of(
            List.of("SET", "k", 1),
            List.of("PEXPIRE", "k", 100_000),
            List.of("RENAME", "k", "other"),
            List.of("COPY", "other", "k"),
            List.of("EVAL", "redis.call('DEL', 'k'); redis.call('HSET', 'k', 1, 1)", 0),
            List.of("HSET", "k", 1, 2),
            List.of("MOVE", "k", 1))) {
      client.call("EXISTS", "k");
      writer.call(write.toArray());
      assertThat(client.heard()).as("%s", write).containsExactly("k");
    }
    writer.call("SET", "k", 1);
    assertThat(client.heard()).isEmpty();

    client.call("EVAL", "return redis.call('GET', 'k')", 0);
    try (Socket memcached = new Socket(InetAddress.getLoopbackAddress(), memcachedPort)) {
      memcached.getOutputStream().write("set k 0 0 1\r\nx\r\n".getBytes(US_ASCII));
      assertThat(client.awaits("k")).containsExactly("k");
    }

    writer.call("SET", "brief", 1, "PX", 50);
    client.call("GET", "brief");
    if (client.call("EXISTS", "brief").asLong() == 1) {
      client.awaits("brief");
    }
    writer.call("SWAPDB", 0, 1);
    assertThat(client.heard()).containsOnlyOnce(EVERYTHING);
    writer.call("FLUSHALL");
    assertThat(client.heard()).containsExactly(EVERYTHING);
  }

  @Test
  void theInvalidationOfAnOwnWriteComesWithItsReplyUnlessNoloop() {
    Listener client = Listener.on(node.connect());
    client.call("GET", "k");
    client.call("SET", "k", 1);
    assertThat(client.connection().poll(Duration.ZERO))
        .contains(Resp.push("invalidate", List.of("k")));

    client.call("CLIENT", "TRACKING", "ON", "NOLOOP");
    client.call("MGET", "k", "j");
    client.call("SET", "k", 2);
    node.connect().call("SET", "j", 2);
    assertThat(client.heard()).containsExactly("j");
  }

  @Test
  void aFieldThatExpiresInvalidatesItsKeyEvenUnderNoloop() {
    Listener client = Listener.on(node.connect(), "NOLOOP");
    client
        .connection()
        .pipeline(
            List.of(
                List.of("MULTI"),
                List.of("HSET", "h", "stays", 1),
                List.of("HSETEX", "h", "PX", 1, "FIELDS", 1, "goes", 2),
                List.of("HGETALL", "h"),
                List.of("EXEC")));
    assertThat(client.awaits("h")).containsExactly("h");
  }

  @Test
  void cachingMakesAnExceptionOfOneCommandOrTransaction() {
    for (String mode : List.of("OPTIN", "OPTOUT")) {
      Listener client = Listener.on(node.connect(), mode);
      List<String> exception = List.of("CLIENT", "CACHING", mode.equals("OPTIN") ? "YES" : "NO");
      client
          .connection()
          .pipeline(
              List.of(
                  exception,
                  List.of("GET", "a"),
                  List.of("GET", "b"),
                  exception,
                  List.of("MULTI"),
                  List.of("GET", "c"),
                  List.of("GET", "d"),
                  List.of("EXEC"),
                  List.of("GET", "e")));
      node.connect().call("MSET", "a", 1, "b", 1, "c", 1, "d", 1, "e", 1);
      assertThat(String.join("", client.heard())).isEqualTo(mode.equals("OPTIN") ? "acd" : "be");
    }
  }

  @Test
  void broadcastsFollowEachClientsPrefixes() {
    Listener all = Listener.on(node.connect(), "BCAST");
    Listener users = Listener.on(node.connect(), "BCAST", "PREFIX", "u", "PREFIX", "w:", "NOLOOP");
    Listener nested = Listener.on(node.connect(), "BCAST", "PREFIX", "user:1", "PREFIX", "ua");
    node.connect().call("MSET", "user:12", 1, "user:2", 1, "w", 1, "w:", 1);
    users.call("SET", "user:1", 1);

    assertThat(all.heard()).containsExactly("user:12", "user:2", "w", "w:", "user:1");
    assertThat(users.heard()).containsExactly("user:12", "user:2", "w:");
    assertThat(nested.heard()).containsExactly("user:12", "user:1");
    assertThat(all.call("INFO").asText()).contains("tracking_clients:3", "total_prefixes:5");

    users.call("RESET");
    nested.connection().close();
    TestShard.until(() -> all.call("INFO").asText().contains("tracking_total_prefixes:1"));
  }

  @Test
  void aRedirectReachesASubscriberInResp2UntilThatCloses() {
    ServerConnection subscriber = node.connect();
    long id = subscriber.call("CLIENT", "ID").asLong();
    subscriber.call("SUBSCRIBE", "__redis__:invalidate");
    Listener client = Listener.on(node.connect(), "REDIRECT", id);
    client.call("MGET", "k", "j");
    client.call("SET", "k", 1);
    assertThat(subscriber.read())
        .isEqualTo(Resp.array("message", "__redis__:invalidate", List.of("k")));

    subscriber.close();
    TestShard.until(() -> node.node().engine().sessions().find(id) == null);
    client.call("SET", "j", 1);
    assertThat(client.connection().poll(Duration.ofSeconds(10)))
        .contains(Resp.push("tracking-redir-broken", id));
    assertThat(client.call("CLIENT", "INFO").asText()).contains("flags=tR ", "redir=" + id);
  }

  @Test
  void whatFallsOutOfTheTableOrTheStoreIsInvalidated() {
    ServerConnection writer = node.connect();
    Listener client = Listener.on(node.connect());
    List<String> keys = IntStream.range(0, 2000).mapToObj(n -> "key" + n).toList();
    writer.pipeline(keys.stream().map(key -> List.of("SET", key, new byte[4000])).toList());
    writer.call("CONFIG", "SET", "tracking-table-max-keys", 500);
    client.connection().pipeline(keys.stream().map(key -> List.of("STRLEN", key)).toList());
    Set<String> held = new HashSet<>(keys);
    client.heard().forEach(held::remove);
    assertThat(held).hasSizeBetween(500, 510);
    assertThat(writer.call("INFO").asText())
        .contains("total_keys:" + held.size(), "total_items:" + held.size());

    writer.call("CONFIG", "SET", "maxmemory-policy", "allkeys-random");

    writer.pipeline(
        IntStream.range(0, 8000).mapToObj(n -> List.of("SET", n, new byte[4000])).toList());
    List<String> evicted = new ArrayList<>(held);
    evicted.removeIf(key -> writer.call("EXISTS", key).asLong() == 1);
    assertThat(client.heard()).isNotEmpty().containsExactlyInAnyOrderElementsOf(evicted);

    client.call("CLIENT", "TRACKING", "OFF");
    assertThat(node.node().engine().tracking().table()).isNull();
  }
}

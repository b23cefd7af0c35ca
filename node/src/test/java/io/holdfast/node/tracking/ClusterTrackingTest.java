package io.holdfast.node.tracking;

import static io.holdfast.node.tracking.Listener.EVERYTHING;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.holdfast.client.HoldfastClient;
import io.holdfast.client.ServerConnection;
import io.holdfast.node.Node;
import io.holdfast.node.TestShard;
import io.holdfast.node.forward.TestProxy;
import io.holdfast.node.session.Entrance;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;
import org.junit.jupiter.api.io.TempDir;

/** CLIENT TRACKING on a replica, a master that forwards, and a proxy. */
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class ClusterTrackingTest {
  private static final String HOME = "{bar}"; // In slot 5061.
  private static final String AWAY = "{foo}"; // In slot 12182.

  @TempDir static Path dir;
  private static TestShard cluster;
  private static TestProxy proxy;
  private static Node master;
  private static Node replica;
  private static Node other;
  private static ServerConnection writer;

  @BeforeAll
  static void start() throws IOException {
    cluster = new TestShard(dir);
    master = cluster.add("master");
    replica = cluster.add("replica");
    other = cluster.addTo("other", "other");
    cluster.move("main", "other", 8192, 16_383);
    proxy = new TestProxy(cluster);
    writer = cluster.connect(master);
    for (ServerConnection entrance : entrances()) {
      entrance.call("MGET", HOME, AWAY); // Each has seen the end of the move.
    }
  }

  @AfterAll
  static void stop() throws IOException {
    proxy.close();
    cluster.close();
  }

  private static List<ServerConnection> entrances() {
    return List.of(cluster.connect(master), cluster.connect(replica), proxy.connect());
  }

  @Test
  @Order(1)
  void readsAreTrackedWhereverTheyRun() {
    for (ServerConnection entrance : entrances()) {
      Listener client = Listener.on(entrance);
      client.call("MGET", HOME + 1, AWAY + 1);
      client.call("EVAL", "return redis.call('GET', KEYS[1] .. 2)", 1, AWAY);
      entrance.pipeline(List.of(List.of("MULTI"), List.of("GET", AWAY + 3), List.of("EXEC")));
      for (String key : List.of(HOME + 1, AWAY + 1, AWAY + 2, AWAY + 3)) {
        writer.call("INCR", key);
        assertThat(client.awaits(key)).filteredOn(k -> !k.equals(EVERYTHING)).containsExactly(key);
      }
    }
  }

  @Test
  @Order(2)
  void optionsAndPrefixesReachTheOtherShard() {
    Listener optIn = Listener.on(proxy.connect(), "OPTIN", "NOLOOP");
    optIn.call("GET", AWAY + "untracked");
    optIn.call("CLIENT", "CACHING", "YES");
    optIn.call("MGET", AWAY + "own", AWAY + "tracked");
    optIn.call("SET", AWAY + "own", 1);
    writer.call("MSET", AWAY + "untracked", 1, AWAY + "tracked", 1);
    assertThat(optIn.awaits(AWAY + "tracked")).doesNotContain(AWAY + "own", AWAY + "untracked");

    for (ServerConnection entrance : entrances()) {
      Listener client = Listener.on(entrance, "BCAST", "PREFIX", HOME, "PREFIX", AWAY + "b");
      writer.call("MSET", AWAY + "a", 1, AWAY + "b", 1);
      assertThat(client.awaits(AWAY + "b")).doesNotContain(AWAY + "a");
      writer.call("SET", HOME, 1);
      client.awaits(HOME);
      client.call("CLIENT", "TRACKING", "OFF");
    }
    TestShard.until(() -> other.engine().tracking().prefixes().size() == 0);
  }

  @Test
  @Order(3)
  void aLostLinkInvalidatesEverythingAndPrefixesAreSentAgain() {
    Listener reader = Listener.on(proxy.connect());
    Listener byPrefix = Listener.on(proxy.connect(), "BCAST", "PREFIX", AWAY);
    reader.call("GET", AWAY);
    other.engine().sessions().all().stream()
        .filter(session -> session.entrance == Entrance.LINK)
        .forEach(session -> session.link.close());
    reader.awaits(EVERYTHING);
    byPrefix.awaits(EVERYTHING);
    TestShard.until(
        () -> writer.call("INCR", AWAY + 9).asLong() > 0 && byPrefix.heard().contains(AWAY + 9));
  }

  @Test
  @Order(4)
  void aProxyRefusesANearCache() {
    try (var client = HoldfastClient.connect("127.0.0.1:" + proxy.port())) {
      assertThatThrownBy(() -> client.withNearCache(1 << 20))
          .isInstanceOf(UnsupportedOperationException.class)
          .hasMessageContaining("a proxy grants no leases");
    }
  }

  @Test
  @Order(5)
  void aSlotMoveInvalidatesWhatWasReadFromItsSource() {
    List<Listener> clients = entrances().stream().map(Listener::on).toList();
    clients.forEach(client -> client.call("GET", HOME));
    cluster.move("main", "other", 5061, 5061);
    clients.forEach(client -> client.awaits(EVERYTHING));
  }

  @Test
  @Order(6)
  void aReplicaThatHasLostItsMasterVouchesForNothing() throws IOException {
    Listener client = Listener.on(cluster.connect(replica));
    client.call("GET", "b"); // In slot 3300.
    cluster.stopSentinel();
    client.heard();
    master.close();
    client.awaits(EVERYTHING);
  }
}

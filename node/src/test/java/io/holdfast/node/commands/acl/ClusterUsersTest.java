package io.holdfast.node.commands.acl;

import static io.holdfast.node.commands.acl.AclTest.say;
import static io.holdfast.node.commands.acl.AclTest.text;
import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;

import io.holdfast.client.HoldfastClient;
import io.holdfast.client.ServerConnection;
import io.holdfast.node.Node;
import io.holdfast.node.NodeConfig;
import io.holdfast.node.Proxy;
import io.holdfast.node.TestShard;
import io.holdfast.protocol.Credentials;
import io.holdfast.protocol.Json;
import io.holdfast.protocol.Ports;
import io.holdfast.protocol.Slots;
import io.holdfast.protocol.cluster.Accounts;
import io.holdfast.protocol.cluster.ClusterMap;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.net.InetAddress;
import java.net.Socket;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Two shards. Keys tagged {far} are the second's, and clients talk to the first. */
class ClusterUsersTest {
  private static final String RULES =
      "on >word ~{far}app:* %R~{far}shared +@read +@write +@scripting +@transaction +@connection"
          + " -@dangerous +sort_ro";

  private static final Credentials CREDENTIALS = new Credentials("password", "secret");
  private static TestShard cluster;
  private static Node near;
  private static Node far;
  private static int memcachedPort;

  @BeforeAll
  static void start(@TempDir Path dir) throws IOException {
    memcachedPort = Ports.free();
    cluster = new TestShard(dir, CREDENTIALS);
    near = cluster.add("near", config -> config.memcachedPort(memcachedPort));
    assertThat(say(cluster.connect(near), "ACL SETUSER app " + RULES)).isEqualTo("OK");
    far = cluster.addTo("second", "far");
    cluster.move("main", "second", Slots.of("far"), Slots.of("far"));
  }

  @AfterAll
  static void stop() throws IOException {
    cluster.close();
  }

  @Test
  void aUserGrowsToItsLimitAndIsThenRefusedAndCanBeDeleted() {
    ServerConnection admin = cluster.connect(near);
    for (String letter : List.of("a", "b", "c", "d")) {
      assertThat(say(admin, "ACL SETUSER large ~" + letter.repeat(124_000))).isEqualTo("OK");
    }
    assertThat(say(admin, "ACL SETUSER large ~" + "e".repeat(44_000)))
        .isEqualTo("ERR one user's rules may come to 500000 bytes at most");
    assertThat(say(admin, "ACL SETUSER large on")).isEqualTo("OK");
    assertThat(say(admin, "ACL DELUSER large")).isEqualTo("1");
  }

  @Test
  void aSelectorHoldsOnEveryNode() {
    ServerConnection client = cluster.connect(near);
    say(client, "ACL SETUSER picky on >word +get ~{far}a (+set ~{far}b db=0)");
    ServerConnection atFar = cluster.connect(far);
    TestShard.until(() -> say(atFar, "AUTH picky word").equals("OK"));
    client.call("AUTH", "picky", "word");
    assertThat(say(client, "SET {far}b 1")).isEqualTo("OK");
    assertThat(say(atFar, "SET {far}a 1")).startsWith("NOPERM");
  }

  @Test
  void aPausedOwnerHoldsForwardedWritesAndRunsEachOnce() {
    ServerConnection atFar = cluster.connect(far);
    ServerConnection client = cluster.connect(near);
    client.call("MULTI");
    client.call("INCR", "{far}paused");
    atFar.call("CLIENT", "PAUSE", 600_000, "WRITE");
    try {
      client.send("EXEC");
      // Longer than the owner keeps it, so that it goes back to its sender and comes again.
      assertThat(client.poll(Duration.ofMillis(1300))).isEmpty();
      assertThat(say(atFar, "GET {far}paused")).isEqualTo("nil");
    } finally {
      atFar.call("CLIENT", "UNPAUSE");
    }
    assertThat(text(client.read())).isEqualTo("[1]");
    assertThat(say(client, "GET {far}paused")).isEqualTo("1");
  }

  @Test
  void theOwnerOfAForwardedScriptKnowsItsUser() {
    ServerConnection app = loggedIn(cluster.connect(near));
    String script = "return redis.call('set', ARGV[1], 1)";
    assertThat(text(app.call("EVAL", script, 1, "{far}app:1", "{far}app:1"))).isEqualTo("OK");
    assertThat(say(loggedIn(cluster.connect(far)), "GET {far}app:1")).isEqualTo("1");

    assertThat(say(app, "SET {far}other 1")).startsWith("NOPERM");
    assertThat(text(app.tryCall("EVAL", script, 1, "{far}app:1", "{far}other")))
        .startsWith("ERR ACL failure in script");
    say(app, "MULTI");
    app.call("EVAL", script, 1, "{far}app:1", "{far}other");
    assertThat(say(app, "EXEC")).startsWith("[ERR ACL failure in script");
    assertThat(say(app, "SORT_RO {far}app:list GET {far}*")).contains("insufficient ACL");

    assertThat(say(cluster.connect(near), "GET {far}other")).isEqualTo("nil");
  }

  @Test
  void aProxyLearnsTheUsersAndCanChangeThem() throws IOException {
    NodeConfig config = NodeConfig.in(Path.of("")).credentials(CREDENTIALS).build();
    try (Proxy proxy = Proxy.start(config, List.of(cluster.sentinelAddress()));
        var client = ServerConnection.open("127.0.0.1", proxy.port())) {
      byte[] map = cluster.connectToSentinel().call("HOLDFAST", "MAP").asBytes();
      proxy.follow(Json.read(map, ClusterMap.class));
      TestShard.until(() -> say(client, "AUTH app word").equals("OK"));
      assertThat(say(client, "SET {far}app:4 1")).isEqualTo("OK");
      assertThat(say(client, "GET {far}other")).startsWith("NOPERM");

      say(client, "AUTH password");
      assertThat(say(client, "ACL SETUSER proxied")).isEqualTo("OK");
      TestShard.until(() -> say(cluster.connect(far), "ACL USERS").contains("proxied"));
    }
  }

  @Test
  void theMemcachedPortHoldsAUserToTheSameRules() throws IOException {
    try (Socket socket = new Socket(InetAddress.getLoopbackAddress(), memcachedPort)) {
      socket.setSoTimeout(30_000);
      assertThat(ask(socket, "set login 0 0 12\r\napp password")).contains("authentication fail");
      assertThat(ask(socket, "set login 0 0 8\r\napp word")).isEqualTo("STORED");
      assertThat(ask(socket, "set {far}app:2 0 0 1\r\nx")).isEqualTo("STORED");
      assertThat(ask(socket, "gets {far}shared")).isEqualTo("END");
      for (String refused :
          List.of(
              "get {far}other",
              "gat 1 {far}shared",
              "mg {far}shared N30",
              "delete {far}shared",
              "flush_all",
              "cache_memlimit 1")) {
        assertThat(ask(socket, refused)).as(refused).contains("NOPERM");
      }
    }
  }

  @Test
  void aUserFindsTheMastersAndCanOrderNothing() {
    try (var client = HoldfastClient.connect("holdfast://app:word@" + cluster.sentinelAddress())) {
      assertThat(client.incr("{far}app:3")).isEqualTo(1);
    }
    ServerConnection sentinel = loggedIn(cluster.connectToSentinel());
    assertThat(say(sentinel, "SENTINEL GET-MASTER-ADDR-BY-NAME main")).contains("" + near.port());
    for (String order : List.of("SENTINEL FAILOVER main", "HOLDFAST FAILOVER main")) {
      assertThat(say(sentinel, order)).startsWith("NOPERM");
    }
    assertThat(say(sentinel, "AUTH app password")).startsWith("WRONGPASS");
  }

  @Test
  void noViewOfTheClusterShowsAHash() {
    ServerConnection subscriber = cluster.connectToSentinel();
    subscriber.call("SUBSCRIBE", "holdfast:map");
    say(cluster.connect(near), "ACL SETUSER watched on >word");
    ServerConnection sentinel = cluster.connectToSentinel();
    String shown =
        text(subscriber.read())
            + say(cluster.connect(near), "HF.CLUSTER")
            + say(sentinel, "HOLDFAST MAP")
            + say(sentinel, "HOLDFAST STATUS")
            + say(sentinel, "HOLDFAST EVENTS 0")
            + say(sentinel, "SENTINEL CONFIG GET *");
    String hash = Accounts.hash("word".getBytes(US_ASCII));
    assertThat(shown).contains("+user", "watched").doesNotContain(hash);
    assertThat(say(cluster.connect(near), "ACL LIST")).contains(hash);
  }

  @Test
  void editsOnTwoNodesAtOnceAreAllKept() {
    List<ServerConnection> admins = List.of(cluster.connect(near), cluster.connect(far));
    for (int i = 0; i < 6; i++) {
      admins.get(i % 2).send("ACL", "SETUSER", "raced", "~k" + i);
    }
    for (int i = 0; i < 6; i++) {
      assertThat(text(admins.get(i % 2).read())).isEqualTo("OK");
    }
    for (ServerConnection admin : admins) {
      TestShard.until(() -> say(admin, "ACL GETUSER raced").split("~k", -1).length == 7);
    }
    assertThat(say(admins.getLast(), "ACL DELUSER raced")).isEqualTo("1");
    TestShard.until(() -> say(admins.getFirst(), "ACL GETUSER raced").equals("nil"));
  }

  private static ServerConnection loggedIn(ServerConnection connection) {
    connection.call("AUTH", "app", "word");
    return connection;
  }

  private static String ask(Socket socket, String request) throws IOException {
    socket.getOutputStream().write((request + "\r\n").getBytes(US_ASCII));
    return new BufferedReader(new InputStreamReader(socket.getInputStream(), US_ASCII)).readLine();
  }
}

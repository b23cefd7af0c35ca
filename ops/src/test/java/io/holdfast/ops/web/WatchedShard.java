package io.holdfast.ops.web;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.awaitility.Awaitility.await;

import io.holdfast.client.ServerConnection;
import io.holdfast.node.Node;
import io.holdfast.node.NodeConfig;
import io.holdfast.protocol.Address;
import io.holdfast.protocol.Credentials;
import io.holdfast.protocol.Ports;
import io.holdfast.sentinel.Sentinel;
import io.holdfast.sentinel.SentinelConfig;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import org.awaitility.core.ConditionFactory;

/** A sentinel, a master and a replica in this JVM, behind a password, each with an HTTP port. */
final class WatchedShard implements AutoCloseable {
  static final String HOST = "127.0.0.1";
  static final Credentials CREDENTIALS = new Credentials("pass:word", "secret");

  final Address sentinelAddress;
  final Sentinel sentinel;
  final Node master;
  final Node replica;
  final int sentinelHttp;
  final int masterHttp;
  private final List<AutoCloseable> parts = new ArrayList<>();

  WatchedShard(Path dir, String name) throws IOException {
    sentinelAddress = new Address(HOST, Ports.free());
    sentinel =
        own(
            Sentinel.start(
                new SentinelConfig(
                    sentinelAddress.port(),
                    Ports.free(),
                    dir.resolve("sentinel"),
                    List.of(sentinelAddress),
                    HOST,
                    null,
                    Duration.ofSeconds(3),
                    CREDENTIALS)));
    master = join(dir.resolve("master"), name);
    replica = join(dir.resolve("replica"), name);
    patiently()
        .until(
            () ->
                sentinel.monitoring().status().shards().getFirst().nodes().stream()
                    .allMatch(node -> node.inSync() && node.online()));
    patiently().until(() -> !sentinel.monitoring().status().behind());
    sentinelHttp = show(new SentinelSite(sentinel.monitoring()));
    masterHttp = show(new NodeSite(master));
  }

  static ConditionFactory patiently() {
    return await().atMost(Duration.ofSeconds(90)).pollInterval(Duration.ofMillis(20));
  }

  static HttpPort openHttpPort(Credentials credentials) throws IOException {
    return new HttpPort(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), credentials);
  }

  /** Sends the lines of a request's head, and returns the whole response. */
  static String request(int port, String... head) throws IOException {
    return request(Credentials.NONE, port, head);
  }

  static String request(Credentials client, int port, String... head) throws IOException {
    try (Socket socket = client.socket()) {
      socket.connect(new InetSocketAddress(InetAddress.ofLiteral("127.0.0.1"), port));
      socket.setSoTimeout(30_000);
      socket.getOutputStream().write((String.join("\r\n", head) + "\r\n\r\n").getBytes(UTF_8));
      return new String(socket.getInputStream().readAllBytes(), UTF_8);
    }
  }

  static String login(String userAndPassword) {
    return "Authorization: Basic "
        + Base64.getEncoder().encodeToString(userAndPassword.getBytes(UTF_8));
  }

  /** The body of a page, asked for with the password. */
  static String get(int port, String path) throws IOException {
    String response =
        request(port, "GET " + path + " HTTP/1.1", login(":" + CREDENTIALS.password()));
    return response.split("\r\n\r\n", 2)[1];
  }

  ServerConnection connect(int port) {
    return own(ServerConnection.open(HOST, port, Duration.ofSeconds(30), CREDENTIALS.password()));
  }

  private Node join(Path dir, String shard) throws IOException {
    NodeConfig.Builder config = NodeConfig.in(dir).credentials(CREDENTIALS);
    Node node = own(Node.start(config.join(List.of(sentinelAddress), shard, false).build()));
    patiently().until(() -> node.condition().whyNotReady() == null);
    return node;
  }

  private int show(Site site) throws IOException {
    HttpPort http = own(openHttpPort(CREDENTIALS));
    http.show(site);
    return http.port();
  }

  private <T extends AutoCloseable> T own(T part) {
    parts.add(part);
    return part;
  }

  @Override
  public void close() throws Exception {
    for (AutoCloseable part : parts.reversed()) {
      part.close();
    }
  }
}

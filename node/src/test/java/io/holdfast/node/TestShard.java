package io.holdfast.node;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.holdfast.client.ServerConnection;
import io.holdfast.protocol.Address;
import io.holdfast.protocol.Credentials;
import io.holdfast.protocol.Json;
import io.holdfast.protocol.Ports;
import io.holdfast.protocol.cluster.ClusterEvent;
import io.holdfast.protocol.resp.Resp;
import io.holdfast.sentinel.Sentinel;
import io.holdfast.sentinel.SentinelConfig;
import io.holdfast.sentinel.commands.OperatorProof;
import io.holdfast.sentinel.core.ShardView;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.function.UnaryOperator;
import org.awaitility.core.ConditionFactory;

/** One sentinel and its nodes, all in this JVM. The first node added to a shard is its master. */
public final class TestShard implements AutoCloseable {
  private static final String HOST = "127.0.0.1";

  private final Path dir;
  private final Credentials credentials;
  private final Address sentinelAddress;
  private final int raftPort;
  private Sentinel sentinel;
  private final List<Node> nodes = new ArrayList<>();
  private final List<ServerConnection> connections = new ArrayList<>();

  public TestShard(Path dir) throws IOException {
    this(dir, Credentials.NONE);
  }

  public TestShard(Path dir, Credentials credentials) throws IOException {
    this.credentials = credentials;
    this.dir = dir;
    sentinelAddress = new Address(HOST, Ports.free());
    raftPort = Ports.free();
    startSentinel();
  }

  /** Returns once it listens, which is before it has elected itself. */
  public void startSentinel() throws IOException {
    sentinel =
        Sentinel.start(
            new SentinelConfig(
                sentinelAddress.port(),
                raftPort,
                dir.resolve("sentinel"),
                List.of(sentinelAddress),
                HOST,
                null,
                Duration.ofSeconds(3),
                credentials));
  }

  /** Starts a node, and returns once it is master or in sync. */
  public Node add(String name) throws IOException {
    return add(name, UnaryOperator.identity());
  }

  public Node add(String name, UnaryOperator<NodeConfig.Builder> settings) throws IOException {
    Node node = start(name, settings);
    until(() -> node.engine().admission().servingState().admits(System.nanoTime()));
    awaitOnline(node);
    return node;
  }

  /** The sentinel hears of it a moment after the node, and until then hands nothing over to it. */
  public void awaitOnline(Node node) {
    until(
        () ->
            sentinel.monitoring().status().shards().stream()
                .flatMap(shard -> shard.nodes().stream())
                .anyMatch(
                    seen ->
                        seen.info().address().port() == node.port()
                            && seen.inSync()
                            && seen.online()));
  }

  /** The first shard, as the sentinel sees it. */
  public ShardView view() {
    return sentinel.monitoring().status().shards().getFirst();
  }

  /** Like {@link #add}, for any shard. One that is new has no slots. */
  public Node addTo(String shard, String name) throws IOException {
    return add(name, config -> config.join(List.of(sentinelAddress), shard, false));
  }

  /** Moves slots, and returns once the map gives them to the target. */
  public void move(String source, String target, int first, int last) {
    startMove(source, target, first, last);
    assertThat(awaitMove()).isEqualTo("+moved");
  }

  public void startMove(String source, String target, int first, int last) {
    ServerConnection operator = connectToSentinel();
    OperatorProof.present(operator, credentials);
    operator.call("HOLDFAST", "MOVE", source, target, first, last);
  }

  /** Waits for the latest move to end. Returns "+moved", or why it was rolled back. */
  public String awaitMove() {
    ServerConnection operator = connectToSentinel();
    ClusterEvent end =
        patiently()
            .until(
                () ->
                    operator.call("HOLDFAST", "EVENTS", 0).asList().stream()
                        .map(json -> Json.read(json.asBytes(), ClusterEvent.class))
                        .filter(event -> event.name().contains("move"))
                        .toList()
                        .getLast(),
                event -> !event.name().equals("+move"));
    return end.fields().getOrDefault("reason", end.name());
  }

  /** Starts a node in the directory of that name, which an earlier one may have used. */
  public Node start(String name, UnaryOperator<NodeConfig.Builder> settings) throws IOException {
    NodeConfig.Builder config =
        NodeConfig.in(dir.resolve(name))
            .threads(2)
            .credentials(credentials)
            .join(List.of(sentinelAddress), "main", false);
    nodes.add(Node.start(settings.apply(config).build()));
    return nodes.getLast();
  }

  /** Opens a connection that is closed with the shard. */
  public ServerConnection connect(Node node) {
    return connect(node.port());
  }

  public Address sentinelAddress() {
    return sentinelAddress;
  }

  public ServerConnection connectToSentinel() {
    return connect(sentinelAddress.port());
  }

  public void stopSentinel() {
    sentinel.close();
  }

  /** Checks that the nodes hold the same data at one offset, and returns how many keys. */
  public long assertSameData(Node master, Node... replicas) {
    long mark = connect(master).call("HF.VERIFY").asLong();
    List<Resp> expected = digest(master, mark);
    for (Node replica : replicas) {
      assertThat(digest(replica, mark)).as("keys and digest").isEqualTo(expected);
    }
    return expected.getFirst().asLong();
  }

  /** How many keys a master or a lone node holds, and their digest. */
  public List<Resp> digest(Node node) {
    return digest(node, connect(node).call("HF.VERIFY").asLong());
  }

  public static void until(Callable<Boolean> condition) {
    patiently().until(condition);
  }

  private List<Resp> digest(Node node, long mark) {
    ServerConnection connection = connect(node);
    return patiently().until(() -> connection.call("HF.DIGEST", mark), r -> !r.isNil()).asList();
  }

  private static ConditionFactory patiently() {
    return await().atMost(Duration.ofSeconds(60)).pollInterval(Duration.ofMillis(10));
  }

  public synchronized ServerConnection connect(int port) {
    connections.add(
        ServerConnection.open(
            credentials.socket(),
            HOST,
            port,
            Duration.ofSeconds(30),
            credentials.hasPassword() ? credentials.password() : null));
    return connections.getLast();
  }

  @Override
  public void close() throws IOException {
    connections.forEach(ServerConnection::close);
    for (Node node : nodes.reversed()) {
      node.close();
    }
    sentinel.close();
  }
}

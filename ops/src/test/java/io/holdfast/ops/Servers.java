package io.holdfast.ops;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.holdfast.client.ServerConnection;
import io.holdfast.node.Node;
import io.holdfast.node.NodeConfig;
import io.holdfast.ops.admin.Cluster;
import io.holdfast.ops.load.Destination;
import io.holdfast.protocol.Address;
import io.holdfast.protocol.Credentials;
import io.holdfast.protocol.Ports;
import io.holdfast.sentinel.Sentinel;
import io.holdfast.sentinel.SentinelConfig;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.awaitility.core.ConditionFactory;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.io.TempDir;

/** A Holdfast in this JVM for a verb to work on, and whatever else a test starts beside it. */
public abstract class Servers {
  public static final String SOURCE_PASSWORD = "source password";
  public static final Map<String, String> ENVIRONMENT =
      Map.of("HOLDFAST_SOURCE_PASSWORD", SOURCE_PASSWORD);

  @TempDir protected Path dir;
  protected ServerConnection target;

  /** The flags that name the target. */
  protected List<String> into;

  private final List<AutoCloseable> started = new ArrayList<>();
  private Address sentinelAddress;
  private Sentinel sentinel;

  @AfterEach
  void stop() throws Exception {
    for (AutoCloseable server : started.reversed()) {
      server.close();
    }
  }

  protected <T extends AutoCloseable> T own(T server) {
    started.add(server);
    return server;
  }

  protected Path freshDirectory() {
    return dir.resolve("server" + started.size());
  }

  public static ConditionFactory patiently() {
    return await()
        .atMost(Duration.ofSeconds(90))
        .pollDelay(Duration.ZERO)
        .pollInterval(Duration.ofMillis(20));
  }

  protected Destination destination() {
    Address address = Address.parse(into.getLast());
    return Destination.of(
        new Cluster(List.of(address), Credentials.NONE), sentinel == null ? address : null);
  }

  protected Node startNode() throws IOException {
    return startNode(config -> config);
  }

  protected Node startNode(UnaryOperator<NodeConfig.Builder> settings) throws IOException {
    Node node = own(Node.start(settings.apply(NodeConfig.in(freshDirectory())).build()));
    target = connect(node);
    into = List.of("--into", "127.0.0.1:" + node.port());
    return node;
  }

  /** Starts a cluster with a node for each shard that is named, and shares the slots out. */
  protected void startCluster(String... shards) throws Exception {
    sentinelAddress = new Address("127.0.0.1", Ports.free());
    sentinel =
        own(
            Sentinel.start(
                new SentinelConfig(
                    sentinelAddress.port(),
                    Ports.free(),
                    freshDirectory(),
                    List.of(sentinelAddress),
                    "127.0.0.1",
                    null,
                    Duration.ofSeconds(5),
                    Credentials.NONE)));
    into = List.of("--sentinels", sentinelAddress.toString());
    for (String shard : shards) {
      target = connect(join(shard));
    }
    succeed("rebalance");
  }

  protected Node join(String shard) throws IOException {
    NodeConfig.Builder config = NodeConfig.in(freshDirectory());
    Node node = own(Node.start(config.join(List.of(sentinelAddress), shard, false).build()));
    patiently()
        .until(
            () ->
                node.condition().whyNotReady() == null
                    && sentinel.monitoring().status().shards().stream()
                        .flatMap(view -> view.nodes().stream())
                        .allMatch(view -> view.inSync() && view.online()));
    return node;
  }

  protected ServerConnection connect(Node node) {
    return own(ServerConnection.open("127.0.0.1", node.port(), Duration.ofSeconds(30), null));
  }

  protected Object[] command(Object... words) {
    return Stream.concat(Stream.of(words), into.stream()).toArray();
  }

  protected Run run(Object... words) throws InterruptedException {
    return Run.with(ENVIRONMENT, command(words));
  }

  protected String succeed(Object... words) throws InterruptedException {
    Run run = run(words);
    assertThat(run.status()).as(run.out() + run.err()).isZero();
    return run.out();
  }

  protected static void assertSameReplies(
      List<List<Object>> reads, ServerConnection original, ServerConnection copy) {
    for (List<Object> read : reads) {
      assertThat(copy.call(read.toArray()).equals(original.call(read.toArray())))
          .as("the same reply to %s", read)
          .isTrue();
    }
  }
}

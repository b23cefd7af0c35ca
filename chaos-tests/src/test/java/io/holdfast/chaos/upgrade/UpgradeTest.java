package io.holdfast.chaos.upgrade;

import static io.holdfast.chaos.rig.Deployment.SHARD;
import static io.holdfast.chaos.rig.LocalCluster.patiently;
import static org.assertj.core.api.Assertions.assertThat;

import io.holdfast.chaos.load.JobQueue;
import io.holdfast.chaos.load.Workload;
import io.holdfast.chaos.rig.Hosts;
import io.holdfast.chaos.rig.LocalCluster;
import io.holdfast.chaos.rig.Program;
import io.holdfast.chaos.rig.Release;
import io.holdfast.client.ServerConnection;
import io.holdfast.protocol.Address;
import io.holdfast.protocol.cluster.FormatLevel;
import io.holdfast.protocol.cluster.SlotRange;
import io.holdfast.protocol.resp.Resp;
import io.holdfast.sentinel.commands.OperatorProof;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/**
 * Upgrades from the last release in both of the ways that the deployment guide gives. What must
 * survive is listed in {@link Keepsakes}, and what must wait for the last member in {@link #NEWER}.
 */
@Tag("slow")
@Timeout(value = 10, unit = TimeUnit.MINUTES)
class UpgradeTest {
  /** Commands that the last release cannot replay. Each must succeed on an empty key. */
  private static final List<List<?>> NEWER =
      List.of(
          List.of("HSETEX", "{b}fields", "EX", 600, "FIELDS", 1, "f", "v"),
          List.of("RESTORE", "restored", 0, HexFormat.of().parseHex("00c00a0a006e9f57450eae63bb")));

  private static final String OTHER = "other";
  private static final int JOBS_PER_STAGE = 200;

  private static String released;
  private Path home;

  @BeforeAll
  @Timeout(value = 10, unit = TimeUnit.MINUTES)
  static void buildTheRelease() {
    released = Release.LATEST.classes();
  }

  @BeforeEach
  void makeHome() throws IOException {
    Path logs = Files.createDirectories(Path.of("target", "chaos").toAbsolutePath());
    home = Files.createTempDirectory(logs, "upgrade");
  }

  @Test
  void aStoppedClusterStartsWithAllThatItHeld() throws Exception {
    try (var cluster = new LocalCluster(home, 1, Hosts.LOOPBACK, released)) {
      cluster.addNode(SHARD);
      cluster.addNode(SHARD);
      cluster.awaitWhole();
      Keepsakes keepsakes = store(cluster);

      cluster.nodes().forEach(node -> stop(cluster, node));
      cluster.sentinels().forEach(sentinel -> stop(cluster, sentinel));
      cluster.install(Program.CLASSES);
      cluster.addresses().forEach(server -> cluster.server(server).start());
      cluster.awaitWhole();

      assertUpgraded(cluster);
      assertHeld(keepsakes, cluster);
    }
  }

  @Test
  void aNodeThatStandsAloneStartsWithAllThatItHeld() {
    Address address = Hosts.LOOPBACK.newAddress(0);
    List<?> words = List.of("node", "--port", address.port(), "--dir", home.resolve("node"));
    try (var node =
        new Program(home.resolve("node.log"), Map.of("HOLDFAST_CLASSPATH", released), words)) {
      Keepsakes keepsakes;
      try (ServerConnection client = openAlone(address)) {
        keepsakes = new Keepsakes(client, false);
      }
      assertThat(node.stop()).as(node::output).isZero();
      node.environment().put("HOLDFAST_CLASSPATH", Program.CLASSES);
      node.start();
      try (ServerConnection client = openAlone(address)) {
        keepsakes.assertHeldBy(client);
      }
    }
  }

  @Test
  void aClusterIsUpgradedHostByHostUnderLoad() throws Exception {
    try (var cluster = new LocalCluster(home, 3, Hosts.LOOPBACK, released)) {
      Address first = cluster.addNode(OTHER);
      patiently().until(() -> cluster.master(OTHER).equals(first)); // So it has every slot.
      Address second = cluster.addNode(OTHER);
      Address third = cluster.addNode(SHARD);
      Address fourth = cluster.addNode(SHARD);
      cluster.awaitWhole();
      move(cluster, OTHER, SHARD, 8192, 16_383); // With the job queue.
      Keepsakes keepsakes = store(cluster);
      cluster.install(Program.CLASSES);

      try (var load = new Workload(cluster, Hosts.LOOPBACK);
          var queue = new JobQueue(cluster, Duration.ofMillis(200))) {
        load.awaitWrites();
        upgradeHost(cluster, cluster.sentinels().get(0), first);
        queue.awaitDeliveries(JOBS_PER_STAGE);
        assertWaitsFor(cluster, first, fourth);

        // After this, one shard has a new master, and the other an old one with a new replica.
        upgradeHost(cluster, cluster.sentinels().get(1), second, third);
        queue.awaitDeliveries(JOBS_PER_STAGE);
        move(cluster, OTHER, SHARD, 4096, 8191);
        move(cluster, SHARD, OTHER, 4096, 8191);
        assertPopsAreForwarded(cluster);
        assertHeld(keepsakes, cluster);

        // And now a new master has an old replica.
        cluster.run("failover", SHARD).success();
        cluster.awaitWhole();
        queue.awaitDeliveries(JOBS_PER_STAGE);
        assertPopsAreForwarded(cluster);
        assertHeld(keepsakes, cluster);
        assertWaitsFor(cluster, third, fourth);

        upgradeHost(cluster, cluster.sentinels().get(2), fourth);
        assertUpgraded(cluster);
        queue.awaitDeliveries(JOBS_PER_STAGE);
        assertThat(queue.finish().lost()).isZero();
        load.finish().assertSafe();
      }
      assertHeld(keepsakes, cluster);
      assertTheReleaseCannotReturn(cluster, fourth, cluster.sentinels().get(2));
    }
  }

  private static void upgradeHost(LocalCluster cluster, Address sentinel, Address... nodes) {
    List<Address> servers = Stream.concat(Stream.of(nodes), Stream.of(sentinel)).toList();
    servers.forEach(server -> stop(cluster, server));
    servers.reversed().forEach(server -> cluster.server(server).start());
    cluster.awaitWhole();
  }

  private static void stop(LocalCluster cluster, Address server) {
    assertThat(cluster.server(server).stop()).as(cluster.server(server)::output).isZero();
  }

  private static void move(LocalCluster cluster, String source, String target, int first, int last)
      throws InterruptedException {
    int expected = SlotRange.count(slots(cluster, target)) + last - first + 1;
    try (ServerConnection sentinel = cluster.open(cluster.leader())) {
      OperatorProof.present(sentinel, LocalCluster.CREDENTIALS);
      sentinel.call("HOLDFAST", "MOVE", source, target, first, last);
    }
    patiently().until(() -> SlotRange.count(slots(cluster, target)) == expected);
  }

  private static List<SlotRange> slots(LocalCluster cluster, String shard)
      throws InterruptedException {
    return cluster.status().map().shard(shard).orElseThrow().slots();
  }

  private static Keepsakes store(LocalCluster cluster) throws InterruptedException {
    try (ServerConnection master = cluster.open(cluster.master(SHARD))) {
      return new Keepsakes(master, true);
    }
  }

  private static void assertHeld(Keepsakes keepsakes, LocalCluster cluster)
      throws InterruptedException {
    try (ServerConnection master = cluster.open(cluster.master(SHARD))) {
      keepsakes.assertHeldBy(master);
    }
    cluster.run("verify").success();
  }

  /** The keys are in the lower and the upper half of the slots. */
  private static void assertPopsAreForwarded(LocalCluster cluster) throws InterruptedException {
    for (String shard : cluster.status().map().shards().keySet()) {
      try (ServerConnection master = cluster.open(cluster.master(shard))) {
        for (String key : List.of("{b}popped", "{a}popped", "{b}popped")) {
          master.call("RPUSH", key, "job");
          assertThat(master.call("BLPOP", key, 0)).isEqualTo(Resp.command(key, "job"));
        }
      }
    }
  }

  private static void assertWaitsFor(LocalCluster cluster, Address upgraded, Address behind) {
    patiently()
        .untilAsserted(
            () -> {
              assertThat(cluster.run("status").success()).contains("An upgrade is under way");
              try (ServerConnection node = cluster.open(upgraded)) {
                for (List<?> command : NEWER) {
                  assertThat(node.tryCall(command.toArray()).toString()).contains("node " + behind);
                }
              }
            });
  }

  private static void assertUpgraded(LocalCluster cluster) throws InterruptedException {
    patiently().until(() -> cluster.status().map().level() == FormatLevel.HIGHEST);
    assertThat(cluster.run("status").success()).doesNotContain("An upgrade is under way");
    try (ServerConnection master = cluster.open(cluster.master(SHARD))) {
      NEWER.forEach(command -> patiently().until(() -> master.call(command.toArray()) != null));
    }
    assertPopsAreForwarded(cluster);
  }

  private static void assertTheReleaseCannotReturn(
      LocalCluster cluster, Address node, Address sentinel) {
    stop(cluster, node);
    stop(cluster, sentinel);
    cluster.install(released);
    cluster.server(sentinel).start();
    Program newcomer = cluster.server(cluster.addNode(OTHER));
    patiently().until(() -> newcomer.output().contains("understands format level 1"));
    assertThat(cluster.server(sentinel).exit()).isNotZero();
    assertThat(cluster.server(sentinel).output())
        .contains("has format version " + FormatLevel.HIGHEST);
  }

  private static ServerConnection openAlone(Address address) {
    patiently()
        .until(
            () -> {
              try (ServerConnection probe =
                  ServerConnection.open(
                      address.host(), address.port(), Duration.ofSeconds(30), null)) {
                return probe.call("DBSIZE") != null;
              }
            });
    return ServerConnection.open(address.host(), address.port(), Duration.ofSeconds(30), null);
  }
}

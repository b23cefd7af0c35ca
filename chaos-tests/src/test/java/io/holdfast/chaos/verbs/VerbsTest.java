package io.holdfast.chaos.verbs;

import static io.holdfast.chaos.rig.LocalCluster.patiently;
import static org.assertj.core.api.Assertions.assertThat;

import io.holdfast.chaos.rig.LocalCluster;
import io.holdfast.chaos.rig.Program;
import io.holdfast.client.ServerConnection;
import io.holdfast.protocol.Address;
import io.holdfast.protocol.Json;
import io.holdfast.protocol.cluster.ClusterEvent;
import io.holdfast.protocol.resp.Resp;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.LongStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The operator's verbs on one real cluster, which each test leaves whole and with its one key. */
@Tag("slow")
class VerbsTest {
  private static final String SHARD = "main";
  private static LocalCluster cluster;

  @BeforeAll
  static void start(@TempDir Path home) throws Exception {
    cluster = new LocalCluster(home, 3);
    for (int i = 0; i < 3; i++) {
      cluster.addNode(SHARD);
    }
    cluster.awaitWhole();
    try (ServerConnection master = cluster.open(cluster.master(SHARD))) {
      master.call("SET", "kept", "yes");
    }
  }

  @AfterEach
  void mend() throws Exception {
    cluster.nodes().stream()
        .map(cluster::server)
        .filter(node -> !node.isAlive())
        .forEach(Program::start);
    cluster.awaitWhole();
    try (ServerConnection master = cluster.open(cluster.master(SHARD))) {
      assertThat(master.call("KEYS", "*").asList()).containsExactly(Resp.bulk("kept"));
    }
  }

  @AfterAll
  static void stop() {
    cluster.close();
  }

  @Test
  void statusAndVerifyTurnAsReplicasDie() throws Exception {
    assertThat(cluster.run("status").success()).contains("Your data is safe", "on 3 nodes");
    assertThat(cluster.run("verify").success()).contains("Every replica matches");
    List<Address> replicas = replicas();

    cluster.server(replicas.get(0)).kill();
    patiently()
        .untilAsserted(
            () ->
                assertThat(cluster.run("status").success())
                    .contains("on 2 nodes", "holdfast forget " + replicas.get(0)));
    assertThat(cluster.run("verify").failure()).contains("matches", "not compared");

    cluster.server(replicas.get(1)).kill();
    patiently()
        .untilAsserted(
            () ->
                assertThat(cluster.run("status", "--json").failure())
                    .contains("\"safe\":false", "no in-sync replica"));
    assertThat(cluster.run("drill", "--yes").failure()).contains("would not survive");
  }

  @Test
  void failoverGoesWhereItIsTold() throws Exception {
    Address heir = replicas().getLast();
    assertThat(cluster.run("failover", "mian").failure()).contains("did you mean main?");

    assertThat(cluster.run("failover", SHARD, "--to", heir).success()).contains("is now " + heir);

    assertThat(cluster.master(SHARD)).isEqualTo(heir);
  }

  @Test
  void aMasterHandsOverAtSigterm() throws Exception {
    long since = cluster.status().lastEvent();

    assertThat(cluster.server(cluster.master(SHARD)).stop()).isZero();

    assertThat(cluster.run("events", "--once", "--since", since).success())
        .contains("+handover", "+switch-master")
        .doesNotContain("+odown");
  }

  @Test
  void aDrillCrashesTheMasterOnlyWithConsentAndTheSecret() throws Exception {
    Program victim = cluster.server(cluster.master(SHARD));
    assertThat(cluster.run("drill").failure()).contains("--yes");
    assertThat(
            cluster.runWith(Map.of("HOLDFAST_CLUSTER_SECRET", "wrong"), "drill", "--yes").failure())
        .contains("refused to crash");
    assertThat(victim.isAlive()).isTrue();

    String report = cluster.run("drill", "--yes").success();

    assertThat(report)
        .containsSubsequence("crash", "+switch-master", "Outage", "Lost writes  0 of");
    assertThat(victim.exit()).isNotZero();
  }

  @Test
  void eventsAreNeitherMissedNorRepeatedAsEachSentinelDies() throws Exception {
    Program events = cluster.spawn(List.of("events", "--json", "--since", 1));
    for (Address sentinel : cluster.sentinels()) {
      cluster.server(sentinel).kill();
      patiently().untilAsserted(() -> cluster.run("failover", SHARD).success());
      long last = cluster.status().lastEvent();
      patiently().until(() -> events.output().contains("\"number\":" + last + ","));
      cluster.server(sentinel).start();
      cluster.awaitWhole();
    }
    events.kill();

    List<Long> numbers =
        events.output().lines().map(line -> Json.read(line, ClusterEvent.class).number()).toList();
    assertThat(numbers).isEqualTo(LongStream.rangeClosed(2, numbers.getLast()).boxed().toList());
  }

  @Test
  void onlyAStoppedNodeIsForgotten() throws Exception {
    Address replica = replicas().getFirst();
    cluster.run("forget", replica, "--yes").failure();

    cluster.server(replica).kill();
    patiently().untilAsserted(() -> cluster.run("forget", replica, "--yes").success());

    assertThat(cluster.run("status").success()).doesNotContain(replica.toString());
  }

  @Test
  void recoverReplacesALostMajority() throws Exception {
    assertThat(cluster.run("recover", "--yes").failure()).contains("nothing to recover");
    List<Address> lost = cluster.sentinels().subList(1, 3);
    lost.forEach(sentinel -> cluster.server(sentinel).kill());
    patiently()
        .untilAsserted(
            () -> assertThat(cluster.run("status").failure()).contains("holdfast recover"));

    assertThat(cluster.run("recover", "--yes").success()).contains("The master of main is");

    lost.forEach(cluster::startBlankSentinel);
  }

  @Test
  void lossyFailoverTakesConsentAndShowsInStatus() throws Exception {
    assertThat(cluster.run("set", "lossy-failover", "yes").failure()).contains("--yes");
    cluster.run("set", "lossy-failover", "perhaps", "--yes").failure();
    cluster.run("set", "lossy-failover", "yes", "--yes").success();
    assertThat(cluster.run("status").success()).contains("lossy-failover is on");
    cluster.run("set", "lossy-failover", "no").success();
  }

  @Test
  void aWrongPasswordIsNamed() throws Exception {
    assertThat(cluster.runWith(Map.of("HOLDFAST_PASSWORD", "wrong"), "status").failure())
        .hasLineCount(1)
        .contains("password is wrong");
  }

  @Test
  void aServerThatCannotStartSaysWhyInOneLine(@TempDir Path dir) {
    int taken = cluster.nodes().getFirst().port();
    Map<String, List<?>> mistakes =
        Map.of(
            "in use", List.of("node", "--dir", dir, "--port", taken, "--shard", SHARD),
            "must be up to 64 letters",
                List.of("node", "--dir", dir, "--port", taken, "--shard", "my cache"),
            "needs --dir", List.of("sentinel", "--port", taken));
    mistakes.forEach(
        (why, words) -> {
          Program server = cluster.spawn(words);
          // A port may be free at the next start, so only that is worth a supervisor's retry.
          assertThat(server.exit()).isEqualTo(why.equals("in use") ? 1 : 2);
          assertThat(server.output()).hasLineCount(1).contains(why);
        });
  }

  private static List<Address> replicas() throws InterruptedException {
    Address master = cluster.master(SHARD);
    return cluster.nodes().stream().filter(node -> !node.equals(master)).toList();
  }
}

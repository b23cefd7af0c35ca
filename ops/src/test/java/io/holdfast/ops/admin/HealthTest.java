package io.holdfast.ops.admin;

import static org.assertj.core.api.Assertions.assertThat;

import io.holdfast.protocol.Address;
import io.holdfast.protocol.cluster.ClusterMap;
import io.holdfast.protocol.cluster.CopyStatus;
import io.holdfast.protocol.cluster.DiskFault;
import io.holdfast.protocol.cluster.Loss;
import io.holdfast.protocol.cluster.Member;
import io.holdfast.protocol.cluster.NodeInfo;
import io.holdfast.protocol.cluster.Shard;
import io.holdfast.protocol.cluster.SlotRange;
import io.holdfast.sentinel.control.Status;
import io.holdfast.sentinel.core.ShardView;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class HealthTest {
  private enum Is {
    IN_SYNC,
    DOWN_BUT_LISTED,
    CATCHING_UP,
    TURNED_AWAY,
    SMALLER,
    STANDBY,
    DROPPED,
    LOADING,
    DISK_FULL
  }

  @Test
  void threeCopiesOnThreeHostsNeedNoComment() {
    assertThat(health(null, null, Is.IN_SYNC, Is.IN_SYNC, Is.IN_SYNC).findings()).isEmpty();
  }

  @Test
  void oneReplicaDownOfTwoIsSafeButNotWhole() {
    Health health = health(null, null, Is.IN_SYNC, Is.IN_SYNC, Is.DROPPED);
    assertThat(health.isSafe()).isTrue();
    assertThat(health.isWhole()).isFalse();
    assertThat(health.findings().getFirst().advice()).endsWith("holdfast forget host-2:6379");
  }

  @Test
  void onlyAReplicaThatIsUpAndInSyncCounts() {
    for (Is replica :
        List.of(Is.DOWN_BUT_LISTED, Is.LOADING, Is.DISK_FULL, Is.CATCHING_UP, Is.STANDBY)) {
      Health health = health(null, null, Is.IN_SYNC, replica);
      assertThat(health.isSafe()).as("%s", replica).isFalse();
      assertThat(health.findings().getFirst().problem()).contains("no in-sync replica");
    }
  }

  @Test
  void aReplicaThatCannotSyncIsNotSaidToBeCatchingUp() {
    assertThat(health(null, null, Is.IN_SYNC, Is.IN_SYNC, Is.TURNED_AWAY).findings())
        .extracting(Health.Finding::problem)
        .containsExactly("Node host-2:6379 of shard main cannot sync: it is too small.");
  }

  @Test
  void aReplicaThatLimitsItsMastersMemoryIsPointedOut() {
    Health health = health(null, null, Is.IN_SYNC, Is.SMALLER);
    assertThat(health.isWhole()).isTrue();
    assertThat(health.findings().getFirst().problem()).contains("host-1:6379", "less memory");
  }

  @Test
  void sentinelsWithoutAMajorityAreADanger() {
    Health health = health("no leader", null, Is.IN_SYNC, Is.IN_SYNC, Is.IN_SYNC);
    assertThat(health.isSafe()).isFalse();
    assertThat(health.findings().getFirst().advice()).contains("holdfast recover");
  }

  @Test
  void aSentinelWithAFullDiskIsNamedAndNoRestartIsAdvised() {
    var address = new Address("host-0", 26379);
    var voter = new Status.Voter("s0", address, false, true, List.of(), "no space");
    for (String waiting : new String[] {null, "no space"}) {
      var health =
          new Health(
              new Status(
                  address,
                  waiting,
                  List.of(voter),
                  ClusterMap.EMPTY,
                  List.of(),
                  0,
                  List.of(),
                  false,
                  Map.of()));
      assertThat(health.isWhole()).isFalse();
      assertThat(health.findings())
          .filteredOn(finding -> finding.problem().contains("host-0:26379"))
          .singleElement()
          .matches(finding -> finding.problem().endsWith("out of service: no space."))
          .matches(finding -> finding.advice().startsWith("Free space"));
    }
  }

  @Test
  void noCommandIsAdvisedThatTheSentinelsWouldRefuse() {
    assertThat(health(null, "waiting", Is.DOWN_BUT_LISTED, Is.DOWN_BUT_LISTED).findings())
        .hasSize(3)
        .extracting(Health.Finding::advice)
        .noneMatch(advice -> advice.contains("force") || advice.contains("forget"));
  }

  @Test
  void aBadDiskIsADangerAndLoadingIsNot() {
    Health full = health(null, null, Is.IN_SYNC, Is.IN_SYNC, Is.DISK_FULL);
    assertThat(full.isSafe()).isFalse();
    assertThat(full.findings().getFirst().problem()).contains("host-2:6379", "disk is full");
    Health loading = health(null, null, Is.IN_SYNC, Is.IN_SYNC, Is.LOADING);
    assertThat(loading.isSafe()).isTrue();
    assertThat(loading.findings().getFirst().problem()).endsWith("is loading its files (40%).");
  }

  @Test
  void aLossIsADangerWithItsTimeAndExtent() {
    Loss loss = new Loss(Loss.Kind.FORCED, 1, 120_000, new Address("host-0", 6379), 60_000L);
    Health health = health(null, null, List.of(loss), Is.IN_SYNC, Is.IN_SYNC);
    assertThat(health.isSafe()).isFalse();
    assertThat(health.findings().getFirst().problem())
        .contains("at 1970-01-01T00:02:00Z", "after about 1970-01-01T00:01:00Z");
    assertThat(health.findings().getFirst().advice()).endsWith("holdfast dismiss main");
  }

  @Test
  void aMasterThatAnswersButDoesNotServeIsADanger() {
    Health health = health(null, null, Is.CATCHING_UP, Is.IN_SYNC, Is.IN_SYNC);
    assertThat(health.verdict()).isEqualTo(Verdict.UNSAFE);
    assertThat(health.findings())
        .singleElement()
        .matches(finding -> finding.problem().contains("is not serving"));
  }

  @Test
  void aShardThatRefusesWritesForLackOfReplicasIsADanger() {
    Status status = status(null, null, List.of(), Is.IN_SYNC, Is.IN_SYNC, Is.DROPPED);
    assertThat(varied(status, Map.of("min-replicas-to-write", "1"), false).isSafe()).isTrue();
    Health health = varied(status, Map.of("min-replicas-to-write", "2"), false);
    assertThat(health.verdict()).isEqualTo(Verdict.UNSAFE);
    assertThat(health.findings().getFirst().advice()).endsWith("min-replicas-to-write 1");
  }

  @Test
  void aSentinelThatIsBehindGivesNoVerdictAndAdvisesNothingAboutNodes() {
    for (Is replica : List.of(Is.IN_SYNC, Is.DROPPED)) {
      Health health = varied(status(null, null, List.of(), Is.IN_SYNC, replica), Map.of(), true);
      assertThat(health.verdict()).isEqualTo(Verdict.UNKNOWN);
      assertThat(health.isSafe()).isFalse();
      assertThat(health.findings())
          .extracting(Health.Finding::problem)
          .containsExactly("Sentinel host-0:26379 has not caught up with the cluster.");
    }
  }

  @Test
  void eachChangeOfVerdictIsLoggedOnceAndAMomentBehindIsNot() {
    List<String> lines = new ArrayList<>();
    var log = new VerdictLog((level, line) -> lines.add(level + " " + line));
    Status whole = status(null, null, List.of(), Is.IN_SYNC, Is.IN_SYNC);
    Health safe = new Health(whole);
    Health behind = varied(whole, Map.of(), true);
    Health alone = health(null, null, Is.IN_SYNC);
    List.of(behind, safe, safe, behind, safe, alone, alone).forEach(log::sample);
    IntStream.range(0, 2 * VerdictLog.SAMPLES_BEFORE_UNKNOWN).forEach(_ -> log.sample(behind));
    assertThat(lines)
        .containsExactly(
            "INFO Your data is safe.",
            "WARN Your data is NOT safe. Shard main has no in-sync replica: if its master dies, data is lost.",
            "WARN This sentinel cannot tell whether your data is safe. Sentinel host-0:26379 has not caught up with the cluster.");
  }

  private static CopyStatus copy(Is state) {
    return new CopyStatus(
        false,
        List.of(),
        state == Is.LOADING ? 40 : null,
        null,
        state == Is.DISK_FULL ? new DiskFault(DiskFault.Kind.FULL, "no space") : null);
  }

  /** The first node is the master. */
  private static Health health(String groupWaits, String shardWaits, Is... states) {
    return health(groupWaits, shardWaits, List.of(), states);
  }

  private static Health health(
      String groupWaits, String shardWaits, List<Loss> losses, Is... states) {
    return new Health(status(groupWaits, shardWaits, losses, states));
  }

  private static Health varied(Status status, Map<String, String> settings, boolean behind) {
    var map = new ClusterMap("id", 1, new TreeMap<>(), new TreeMap<>(settings));
    return new Health(
        new Status(
            status.self(),
            status.waiting(),
            status.sentinels(),
            map,
            status.shards(),
            0,
            List.of(),
            behind,
            Map.of()));
  }

  private static Status status(
      String groupWaits, String shardWaits, List<Loss> losses, Is... states) {
    List<ShardView.Node> nodes = new ArrayList<>();
    for (Is state : states) {
      int n = nodes.size();
      var info =
          new NodeInfo(
              new Member("n" + n, 1),
              new Address("host-" + n, 6379),
              7379,
              0,
              state == Is.SMALLER ? 1 : 2,
              state == Is.STANDBY);
      boolean down = state == Is.DOWN_BUT_LISTED || state == Is.DROPPED;
      nodes.add(
          new ShardView.Node(
              info,
              n == 0,
              EnumSet.of(Is.IN_SYNC, Is.DOWN_BUT_LISTED, Is.SMALLER, Is.LOADING, Is.DISK_FULL)
                  .contains(state),
              down,
              down,
              !down && state != Is.CATCHING_UP && state != Is.TURNED_AWAY,
              0,
              0,
              state == Is.TURNED_AWAY ? "it is too small" : null,
              copy(state),
              0L,
              state == Is.DROPPED));
    }
    var infos = nodes.stream().map(ShardView.Node::info).toList();
    var inSync =
        nodes.stream().filter(ShardView.Node::inSync).map(node -> node.info().member()).toList();
    var shard =
        new Shard(
            "main",
            1,
            Shard.Phase.SERVING,
            infos.getFirst().member(),
            inSync,
            1,
            List.of(SlotRange.ALL),
            infos,
            List.of(),
            null,
            false,
            null,
            losses,
            List.of());
    var voters =
        IntStream.range(0, 3)
            .mapToObj(
                n ->
                    new Status.Voter(
                        "s" + n, new Address("host-" + n, 26379), n == 0, false, List.of(), null))
            .toList();
    return new Status(
        voters.getFirst().address(),
        groupWaits,
        voters,
        ClusterMap.EMPTY,
        List.of(new ShardView(shard, nodes, shardWaits, null, 0)),
        0,
        List.of(),
        false,
        Map.of());
  }
}

package io.holdfast.ops.admin;

import static org.assertj.core.api.Assertions.assertThat;

import io.holdfast.protocol.Address;
import io.holdfast.protocol.cluster.ClusterMap;
import io.holdfast.protocol.cluster.CopyStatus;
import io.holdfast.protocol.cluster.Member;
import io.holdfast.protocol.cluster.NodeInfo;
import io.holdfast.protocol.cluster.Shard;
import io.holdfast.protocol.cluster.SlotRange;
import io.holdfast.sentinel.control.Status;
import io.holdfast.sentinel.core.ShardView;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class HealthTest {
  private enum Is {
    IN_SYNC,
    DOWN_BUT_LISTED,
    CATCHING_UP,
    TURNED_AWAY,
    SMALLER,
    STANDBY
  }

  @Test
  void threeCopiesOnThreeHostsNeedNoComment() {
    assertThat(health(null, null, Is.IN_SYNC, Is.IN_SYNC, Is.IN_SYNC).findings()).isEmpty();
  }

  @Test
  void oneReplicaDownOfTwoIsSafeButNotWhole() {
    Health health = health(null, null, Is.IN_SYNC, Is.IN_SYNC, Is.DOWN_BUT_LISTED);
    assertThat(health.isSafe()).isTrue();
    assertThat(health.isWhole()).isFalse();
    assertThat(health.findings().getFirst().advice()).endsWith("holdfast forget host-2:6379");
  }

  @Test
  void onlyAReplicaThatIsUpAndInSyncCounts() {
    for (Is replica : List.of(Is.DOWN_BUT_LISTED, Is.CATCHING_UP, Is.STANDBY)) {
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
                  address, waiting, List.of(voter), ClusterMap.EMPTY, List.of(), 0, List.of()));
      assertThat(health.isWhole()).isFalse();
      assertThat(health.findings())
          .filteredOn(finding -> finding.problem().contains("host-0:26379"))
          .singleElement()
          .matches(finding -> finding.problem().endsWith("out of service: no space."))
          .matches(finding -> finding.advice().startsWith("Free space"));
    }
  }

  @Test
  void forceIsSuggestedOnlyWhenNoInSyncCopyIsLeft() {
    assertThat(
            health(null, "waiting", Is.DOWN_BUT_LISTED, Is.CATCHING_UP)
                .findings()
                .getFirst()
                .advice())
        .endsWith("holdfast failover main --force");
    assertThat(
            health(null, "fencing", Is.DOWN_BUT_LISTED, Is.IN_SYNC).findings().getFirst().advice())
        .doesNotContain("force");
  }

  /** The first node is the master. */
  private static Health health(String groupWaits, String shardWaits, Is... states) {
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
      boolean down = state == Is.DOWN_BUT_LISTED;
      nodes.add(
          new ShardView.Node(
              info,
              n == 0,
              down || state == Is.IN_SYNC || state == Is.SMALLER,
              down,
              down,
              !down && state != Is.CATCHING_UP && state != Is.TURNED_AWAY,
              0,
              0,
              state == Is.TURNED_AWAY ? "it is too small" : null,
              CopyStatus.SOUND,
              0L,
              false));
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
            List.of(),
            List.of());
    var voters =
        IntStream.range(0, 3)
            .mapToObj(
                n ->
                    new Status.Voter(
                        "s" + n, new Address("host-" + n, 26379), n == 0, false, List.of(), null))
            .toList();
    return new Health(
        new Status(
            voters.getFirst().address(),
            groupWaits,
            voters,
            ClusterMap.EMPTY,
            List.of(new ShardView(shard, nodes, shardWaits, 0)),
            0,
            List.of()));
  }
}

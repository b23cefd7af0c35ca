package io.holdfast.chaos.faults;

import static io.holdfast.chaos.rig.Deployment.SHARD;
import static io.holdfast.chaos.rig.LocalCluster.patiently;
import static org.assertj.core.api.Assertions.assertThat;

import io.holdfast.chaos.rig.LocalCluster;
import io.holdfast.chaos.rig.Program;
import io.holdfast.client.ServerConnection;
import io.holdfast.protocol.Address;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Faults of replicas and sentinels, and a stranger in a member's place. */
@Tag("slow")
class BystanderLossTest extends Scenario {
  /** Twice what it takes to find a silent node down. */
  private static final Duration A_WHILE = Duration.ofSeconds(2);

  @Test
  void oneReplicaDiesAndTheOtherFreezesWithTheRaftLeader() throws Exception {
    Address master = bed.master();
    bed.kill(bed.replicas().getFirst());
    bed.load().awaitWrites();

    bed.freeze(cluster.leader());
    bed.freeze(bed.replicas().getLast());

    bed.load().awaitWrites();
    assertThat(bed.master()).isEqualTo(master);
  }

  @Test
  void aWriteIsNotAcknowledgedWhileAnInSyncReplicaLacksIt() throws Exception {
    Address replica = bed.replicas().getFirst();
    cluster.sentinels().forEach(bed::freeze);
    try (ServerConnection master = cluster.open(bed.master())) {
      bed.freeze(replica);
      master.send("SET", "held", "yes");
      assertThat(master.poll(A_WHILE)).isEmpty();

      cluster.server(replica).revive();

      assertThat(master.read().asText()).isEqualTo("OK");
    }
  }

  @Test
  void theShardServesWithEverySentinelDead() throws Exception {
    cluster.sentinels().forEach(bed::kill);

    Thread.sleep(A_WHILE);

    bed.load().awaitWrites();
    bed.mend();
    assertThat(events()).doesNotContain("+new-epoch");
  }

  @Test
  void aMinorityOfSentinelsPromotesNobody() throws Exception {
    Address master = bed.master();
    Address leader = cluster.leader();
    List<Address> others = cluster.sentinels().stream().filter(one -> !one.equals(leader)).toList();
    others.forEach(bed::freeze);
    bed.kill(master);

    Thread.sleep(A_WHILE);

    assertThat(bed.replicas())
        .extracting(replica -> info(replica).text("role"))
        .containsOnly("slave");
    cluster.server(others.getFirst()).revive();
    bed.load().awaitSuccessorTo(master);
  }

  @Test
  void aNodeOfAnotherClusterAtAKnownAddressIsRefusedAndNobodysDataChanges() throws Exception {
    Address known = bed.master();
    call(known, "SET", "whose", "ours");
    bed.finishLoad().assertSafe();
    bed.kill(known);

    try (var other = new LocalCluster(Testbed.newHome(), 1)) {
      other.addNodeAt(known, SHARD);
      patiently().until(() -> call(known, "SET", "whose", "theirs") != null);
      Thread.sleep(A_WHILE);
      assertThat(call(known, "GET", "whose").asText()).isEqualTo("theirs");
      assertThat(other.status().map().shard(SHARD).orElseThrow().nodes()).hasSize(1);

      other.server(known).stop();
      List<?> words =
          List.of(
              "node", "--port", known.port(), "--shard", SHARD, "--dir", other.directory(known));
      try (Program intruder = cluster.spawn(words)) {
        patiently()
            .untilAsserted(
                () -> assertThat(intruder.output()).contains("do not register this node"));
        assertThat(info(known).keys()).isEqualTo(1);
      }
    }

    assertThat(events()).doesNotContain("+reboot");
    assertThat(call(cluster.master(SHARD), "GET", "whose").asText()).isEqualTo("ours");
  }
}

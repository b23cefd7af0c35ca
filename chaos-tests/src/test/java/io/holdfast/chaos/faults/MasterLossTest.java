package io.holdfast.chaos.faults;

import static io.holdfast.chaos.rig.Deployment.SHARD;
import static io.holdfast.chaos.rig.LocalCluster.patiently;
import static org.assertj.core.api.Assertions.assertThat;

import io.holdfast.client.ServerConnection;
import io.holdfast.protocol.Address;
import io.holdfast.protocol.cluster.Shard;
import io.holdfast.protocol.resp.Resp;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.Optional;
import org.junit.jupiter.api.Test;

/** The master dies or freezes, alone or at the worst moment. */
class MasterLossTest extends Scenario {
  @Test
  void frozenPastItsLeaseItWakesToNeitherShowNorTakeAnything() {
    Address old = bed.master();
    call(old, "SET", "quiet", "old");
    try (ServerConnection reader = cluster.open(old);
        ServerConnection writer = cluster.open(old)) {
      bed.freeze(old);
      bed.load().awaitSuccessorTo(old);
      call(bed.master(), "SET", "quiet", "new");
      reader.send("GET", "quiet");
      writer.send("SET", "late", "yes");

      cluster.server(old).revive();

      assertThat(replyOn(reader)).isNotEqualTo(Optional.of(Resp.bulk("old")));
      assertThat(replyOn(writer)).isNotEqualTo(Optional.of(Resp.Simple.OK));
    }
  }

  @Test
  void restartedEmptyBeforeAnySentinelNoticesItWipesNobody() {
    Address old = bed.master();
    cluster.sentinels().forEach(bed::freeze);
    bed.restartEmpty(old);
    patiently().until(() -> info(old).keys() == 0);

    cluster.sentinels().forEach(sentinel -> cluster.server(sentinel).revive());

    bed.load().awaitSuccessorTo(old);
  }

  @Test
  void restartedOnAnOutdatedSnapshotItBringsNoKeyBack() {
    Address old = bed.master();
    call(old, "SET", "deleted", "yes");
    call(old, "SAVE");
    call(old, "DEL", "deleted");

    bed.kill(old);
    bed.mend();

    assertThat(call(old, "EXISTS", "deleted").asLong()).isZero();
  }

  @Test
  void twoMastersDieInARow() {
    for (int i = 0; i < 2; i++) {
      patiently().until(() -> shard().inSync().size() >= 2);
      Address master = bed.master();
      bed.kill(master);
      bed.load().awaitSuccessorTo(master);
    }
  }

  @Test
  void theNewMasterDiesDuringItsPromotion() throws Exception {
    Address first = bed.master();
    Shard promoted =
        firstMap(
            cluster.leader(),
            () -> bed.kill(first),
            shard -> !shard.masterNode().address().equals(first) && shard.inSync().size() == 2);

    bed.kill(promoted.masterNode().address());

    bed.load().awaitWrites();
  }

  @Test
  void theRaftLeaderDiesWithTheMaster() throws Exception {
    Address master = bed.master();

    bed.kill(cluster.leader());
    bed.kill(master);

    bed.load().awaitSuccessorTo(master);
  }

  @Test
  void theRaftLeaderDiesDuringAFailover() throws Exception {
    Address master = bed.master();
    Address leader = cluster.leader();
    Address slow = bed.replicas().getFirst();
    bed.freeze(slow); // The sentinels wait a while for it, which holds the failover open.
    firstMap(leader, () -> bed.kill(master), Shard::failingOver);

    bed.kill(leader);
    cluster.server(slow).revive();

    bed.load().awaitSuccessorTo(master);
  }

  @Test
  void withOnlyAStaleCopyLeftTheShardWaitsUntilItIsForced() throws Exception {
    Address master = bed.master();
    Address stale = bed.replicas().getFirst();
    Address current = bed.replicas().getLast();
    call(master, "SET", "early", "yes");
    bed.freeze(stale);
    bed.load().awaitWrites();
    bed.finishLoad().assertSafe();
    bed.kill(current);
    bed.kill(master);
    cluster.server(stale).revive();

    patiently()
        .untilAsserted(() -> assertThat(cluster.run("status").failure()).contains("--force"));
    Thread.sleep(Duration.ofSeconds(1));
    assertThat(events()).doesNotContain("+switch-master");
    cluster.run("failover", SHARD, "--force", "--yes").success();

    assertThat(events()).contains("+lossy-failover");
    assertThat(call(stale, "GET", "early").asText()).isEqualTo("yes");
    assertThat(cluster.run("status").failure())
        .contains("was forced to go on from " + stale, "holdfast dismiss " + SHARD);
    assertThat(cluster.run("dismiss", SHARD).success()).startsWith("Dismissed");
    assertThat(events()).contains("-loss");
  }

  private static Optional<Resp> replyOn(ServerConnection connection) {
    try {
      return Optional.of(connection.read());
    } catch (UncheckedIOException _) {
      return Optional.empty();
    }
  }
}

package io.holdfast.chaos.sim;

import static io.holdfast.chaos.sim.Seeds.story;
import static org.assertj.core.api.Assertions.assertThat;

import io.holdfast.node.cluster.NodeEvent;
import io.holdfast.node.cluster.ServingState;
import io.holdfast.protocol.cluster.SyncRequest;
import org.junit.jupiter.api.Test;

/** Stories in which something happens to a replica. */
class ReplicaFaultsTest {
  @Test
  void aKilledReplicaStallsWritesForAFifthOfASecond() {
    story(
        c -> {
          c.requestGapMillis = 2;
          c.runFor(50 + c.time.below(50));
          c.forgetThePast();
          c.replicas().getFirst().kill();
          c.runFor(1000);
          assertThat(c.outageMillis()).isLessThan(200);
          assertThat(c.events()).containsExactlyInAnyOrder("+sdown", "-in-sync");
        });
  }

  @Test
  void aReplicaFreezesTogetherWithTheRaftLeaderAndLaterResumesFromTheLog() {
    story(
        c -> {
          SimNode replica = c.replicas().getFirst();
          replica.freeze();
          c.consensus.leader().freeze();
          c.runFor(3000);
          assertThat(c.outageMillis()).isLessThan(1250);

          replica.thaw();
          assertThat(replica.servesAs(ServingState.Mode.REPLICA)).isFalse();
          c.awaitHealth();
          assertThat(c.fullSyncs).isZero();
        });
  }

  @Test
  void bothReplicasFreezeAndTheMasterStays() {
    story(
        c -> {
          c.replicas().forEach(Host::freeze);
          c.runFor(3000);
          assertThat(c.outageMillis()).isLessThan(1250);
          assertThat(c.events()).doesNotContain("+new-epoch");
        });
  }

  @Test
  void withNoSentinelToDropItAFrozenReplicaHoldsWritesOnlyUntilItWakes() {
    story(
        c -> {
          c.network.roundTrip(80);
          c.sentinels.forEach(Host::kill);
          SimNode replica = c.replicas().getFirst();
          replica.freeze();
          c.runFor(7000);
          replica.thaw();
          c.awaitWrite();
          assertThat(c.outageMillis()).isBetween(6800L, 8000L);
        });
  }

  @Test
  void aDialThatAPartitionDelayedDoesNotKeepAReplicaOut() {
    story(
        c -> {
          SimNode replica = c.replicas().getFirst();
          SyncRequest stale =
              new SyncRequest(
                  replica.view().map().clusterId(), replica.member(), c.shard().epoch(), null);
          c.master().raise(new NodeEvent.SyncRequested(Long.MAX_VALUE, stale, 0, 0));
          c.runFor(1000);
          assertThat(c.inSync(replica)).isTrue();
        });
  }

  @Test
  void aBrokenStreamResumesAndNobodyIsDropped() {
    story(
        c -> {
          c.replicas().getFirst().links.reset();
          c.runFor(2000);
          assertThat(c.events()).isEmpty();
          assertThat(c.fullSyncs).isZero();
        });
  }

  @Test
  void aReplicaApplyingALongRecordStaysInSync() {
    story(
        c -> {
          c.replicas().getFirst().workFor(Timeline.millis(8000));
          c.runFor(10_000);
          assertThat(c.events()).isEmpty();
        });
  }

  @Test
  void aWedgedReplicaIsDropped() {
    story(
        c -> {
          SimNode replica = c.replicas().getFirst();
          replica.wedgeFor(Timeline.millis(4000));
          c.runFor(3000);
          assertThat(c.inSync(replica)).isFalse();
          assertThat(c.outageMillis()).isLessThan(1300);
        });
  }

  @Test
  void aReplicaThatTheLogHasLeftBehindIsDroppedBeforeItIsWipedAndSyncsOnce() {
    Seeds.play(
        10,
        c -> {
          c.logCapacity = 0;
          c.start(2);
          SimNode replica = c.replicas().getFirst();
          c.fullSyncMillis = 5000;
          c.network.cutOneWay(c.master(), replica);
          c.runFor(150);
          c.network.heal();
          replica.links.reset();
          c.await("a full sync", () -> replica.view().syncing());
          assertThat(c.inSync(replica)).isFalse();
          c.awaitHealth();
          assertThat(c.fullSyncs).isOne();
        });
  }

  @Test
  void aReplicaThatFailsARecordStopsReadsAndIsDroppedBeforeItSyncsAgain() {
    story(
        c -> {
          SimNode replica = c.replicas().getFirst();
          c.fullSyncMillis = 2000;
          replica.links.failsNextRecord = true;
          c.await("the failure", () -> !replica.view().online());
          assertThat(replica.servesAs(ServingState.Mode.REPLICA)).isFalse();
          c.await("a full sync", () -> replica.view().syncing());
          assertThat(c.inSync(replica)).isFalse();
          c.awaitHealth();
          assertThat(c.fullSyncs).isOne();
          assertThat(c.outageMillis()).isLessThan(500);
        });
  }

  @Test
  void aReplicaThatFailedARecordIsPromotedOnlyAsTheLastCopy() {
    story(
        c -> {
          SimNode master = c.master();
          SimNode spoilt = c.replicas().getFirst();
          SimNode sound = c.replicas().getLast();
          spoilt.links.failsNextRecord = true;
          c.await("the failure", () -> !spoilt.view().online());
          master.kill();
          boolean last = c.time.chance(0.5);
          if (last) {
            sound.kill();
          }
          c.awaitNewMaster(master);
          assertThat(c.master()).isEqualTo(last ? spoilt : sound);
        });
  }

  @Test
  void aFullSyncThatKeepsFailingIsTriedEverMoreSeldom() {
    story(
        c -> {
          SimNode newcomer = c.addNode(Cluster.MAIN, false);
          c.fullSyncMillis = 10;
          newcomer.start();
          newcomer.links.failsEverySnapshot = true;
          c.runFor(10_000);
          assertThat(c.inSync(newcomer)).isFalse();
          assertThat(c.fullSyncs).isBetween(3, 5);
          newcomer.links.failsEverySnapshot = false;
        });
  }

  @Test
  void aLongFullSyncEndsAndHoldsNobodyUp() {
    story(
        c -> {
          c.fullSyncMillis = 15_000;
          c.addNode(Cluster.MAIN, false).start();
          c.awaitHealth();
          assertThat(c.fullSyncs).isOne();
          assertThat(c.outageMillis()).isLessThan(200);
        });
  }

  @Test
  void replicasServeReadsWithoutABreakAlsoOverSlowLinks() {
    story(
        c -> {
          c.network.roundTrip(c.time.chance(0.5) ? 80 : 0.2);
          c.runFor(1000);
          int before = c.checker().replicaReads();
          boolean broke =
              c.time.runUntil(
                  () -> !c.replicas().getFirst().servesAs(ServingState.Mode.REPLICA),
                  Timeline.millis(2000));
          assertThat(broke).isFalse();
          assertThat(c.checker().replicaReads()).isGreaterThan(before);
        });
  }

  @Test
  void aStandbyIsNeverWaitedForAndServesNoReads() {
    story(
        c -> {
          SimNode standby = c.addNode(Cluster.MAIN, true);
          standby.start();
          c.awaitHealth();
          assertThat(standby.servesAs(ServingState.Mode.REPLICA)).isFalse();
          standby.freeze();
          c.runFor(2000);
          assertThat(c.outageMillis()).isLessThan(200);
          assertThat(c.events()).doesNotContain("+in-sync");
        });
  }

  @Test
  void aNodeOfAnotherClusterAtAKnownAddressIsRefused() {
    story(
        c -> {
          SimNode stranger = c.replicas().getFirst();
          stranger.loseDirectory();
          stranger.belongTo("another");
          stranger.start();
          c.runFor(3000);
          assertThat(c.shard().lists(stranger.member())).isFalse();
          assertThat(stranger.contents().writes()).isZero();
          assertThat(stranger.warnings())
              .singleElement()
              .asString()
              .contains("belongs to cluster another");
          stranger.loseDirectory();
        });
  }
}

package io.holdfast.chaos.sim;

import static io.holdfast.chaos.sim.Seeds.story;
import static org.assertj.core.api.Assertions.assertThat;

import io.holdfast.node.cluster.ServingState;
import io.holdfast.protocol.cluster.Message;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Stories in which something happens to the master. The checker watches every reply throughout. */
class MasterFaultsTest {
  @Test
  void aKilledMasterIsReplacedWithinHalfASecondAndRejoinsAsAReplica() {
    story(
        c -> {
          SimNode old = c.master();
          old.kill();
          c.awaitNewMaster(old);
          assertThat(c.outageMillis()).isLessThan(350);
          assertThat(c.events())
              .containsSubsequence(
                  "+sdown",
                  "+odown",
                  "+new-epoch",
                  "+try-failover",
                  "+promoted-slave",
                  "+switch-master");
          assertThat(c.fullSyncs).isZero();

          old.start();
          c.await("its return", () -> old.servesAs(ServingState.Mode.REPLICA));
        });
  }

  @Test
  void aSilentMasterIsReplacedWithinASecondAndAHalf() {
    story(
        c -> {
          SimNode old = c.master();
          c.network.isolate(old);
          c.awaitNewMaster(old);
          assertThat(c.outageMillis()).isLessThan(1200);
        });
  }

  @Test
  void theMasterIsCutOffTogetherWithTheRaftLeaderAndSomeClients() {
    story(
        c -> {
          SimNode old = c.master();
          c.network.isolate(old, c.consensus.leader());
          c.awaitNewMaster(old);
          assertThat(c.outageMillis()).isLessThan(1250);
          assertThat(old.servesAs(ServingState.Mode.MASTER)).isFalse();
        });
  }

  @Test
  void theMasterCanHearButNotBeHeard() {
    story(
        c -> {
          SimNode old = c.master();
          c.network.hosts().forEach(host -> c.network.cutOneWay(old, host));
          c.awaitNewMaster(old);
          assertThat(c.outageMillis()).isLessThan(1200);
        });
  }

  @Test
  void theMasterCanBeHeardButNotHear() {
    story(
        c -> {
          SimNode old = c.master();
          c.network.hosts().forEach(host -> c.network.cutOneWay(host, old));
          c.awaitNewMaster(old);
          // Its replicas go on granting leases up to the fence, so a whole one is waited out.
          assertThat(c.outageMillis()).isLessThan(1400);
          assertThat(c.events()).doesNotContain("-sdown");
        });
  }

  @Test
  void aMasterThatOnlyTheSentinelsCannotReachIsFencedWhileItServes() {
    story(
        c -> {
          SimNode old = c.master();
          c.network.cut(List.of(old), c.sentinels);
          c.awaitNewMaster(old);
          c.runFor(1000);
          assertThat(old.frontEnd.servingState().mode()).isEqualTo(ServingState.Mode.MASTER);
          assertThat(old.servesAs(ServingState.Mode.MASTER)).isFalse();
        });
  }

  @Test
  void aMasterCutOffFromBothReplicasIsTheOneThatGoes() {
    story(
        c -> {
          SimNode old = c.master();
          List<SimNode> replicas = c.replicas();
          c.network.cut(List.of(old), replicas);
          c.awaitNewMaster(old);
          assertThat(c.outageMillis()).isLessThan(1250);
          assertThat(replicas).allMatch(c::inSync);
        });
  }

  @Test
  void aMasterFrozenPastItsLeaseWakesAndServesNothing() {
    story(
        c -> {
          SimNode old = c.master();
          old.freeze();
          c.awaitNewMaster(old);
          old.thaw();
          assertThat(old.servesAs(ServingState.Mode.MASTER)).isFalse();
          c.await("its return", () -> old.servesAs(ServingState.Mode.REPLICA));
        });
  }

  @Test
  void aMasterThatWasFrozenDoesNotBlameItsReplicas() {
    story(
        c -> {
          List<Message> sent = new ArrayList<>();
          c.network.wiretap(sent::add);
          c.consensus.holdBack(_ -> true);
          c.master().freeze();
          c.runFor(3000);
          c.master().thaw();
          c.runFor(500);
          assertThat(sent)
              .noneMatch(
                  m -> m instanceof Message.Report report && report.status().request() != null);
        });
  }

  @Test
  void theMasterRestartsAtOnceWithAnEmptyDirectory() {
    story(
        c -> {
          SimNode old = c.master();
          old.loseDirectory();
          old.start();
          c.awaitNewMaster(old);
          c.awaitHealth();
          assertThat(c.events()).doesNotContain("+empty-start");
          assertThat(c.shard().nodes()).hasSize(3);
        });
  }

  @Test
  void theMasterRestartsBeforeAnyoneNotices() {
    story(
        c -> {
          SimNode old = c.master();
          old.restart();
          c.awaitNewMaster(old);
          assertThat(c.outageMillis()).isLessThan(350);
        });
  }

  @Test
  void twoMastersDieInARow() {
    story(
        c -> {
          for (int i = 0; i < 2; i++) {
            SimNode master = c.master();
            master.kill();
            c.awaitNewMaster(master);
          }
          assertThat(c.outageMillis()).isLessThan(350);
        });
  }

  @Test
  void theMasterDiesDuringAFullSync() {
    story(
        c -> {
          SimNode old = c.master();
          SimNode newcomer = c.addNode(Cluster.MAIN, false);
          newcomer.start();
          c.await("a full sync", () -> newcomer.view().syncing());
          old.kill();
          c.awaitNewMaster(old);
          assertThat(c.master()).isNotEqualTo(newcomer);
        });
  }

  @Test
  void theNewMasterDiesDuringItsPromotion() {
    story(
        c -> {
          SimNode old = c.master();
          old.kill();
          c.await("a promotion", () -> !c.master().equals(old));
          SimNode heir = c.master();
          c.runFor(c.time.below(100));
          heir.kill();
          c.awaitNewMaster(heir);
          assertThat(c.outageMillis()).isLessThan(500);
        });
  }

  @Test
  void aMasterBusyWithALongCommandKeepsItsPlaceAndItsReplicas() {
    story(
        c -> {
          c.master().workFor(Timeline.millis(15_000));
          c.runFor(17_000);
          assertThat(c.events()).isEmpty();
        });
  }

  @Test
  void aWedgedMasterIsReplacedAndDropsNobodyFirst() {
    story(
        c -> {
          SimNode old = c.master();
          List<SimNode> replicas = c.replicas();
          old.wedgeFor(Timeline.millis(10_000));
          c.awaitNewMaster(old);
          assertThat(c.outageMillis()).isLessThan(6000);
          assertThat(replicas).allMatch(c::inSync);
        });
  }

  @Test
  void starvedCpusAndSlowLinksCauseNoFailoverAndThenASiteIsLost() {
    story(
        c -> {
          c.network.roundTrip(80);
          for (int round = 0; round < 60; round++) {
            for (Host host : c.network.hosts()) {
              host.stall(c.time.chance(0.5) ? host.control : host.data, c.time.between(0, 300));
            }
            c.runFor(500);
          }
          assertThat(c.events()).isEmpty();

          SimNode old = c.master();
          c.runFor(1000);
          c.forgetThePast();
          c.network.isolate(old, c.consensus.leader());
          c.awaitNewMaster(old);
          assertThat(c.outageMillis()).isLessThan(2200);
        });
  }

  @Test
  void shardsFailOverSideBySide() {
    Seeds.play(
        1,
        c -> {
          c.requestGapMillis = 50;
          c.startSentinels(3);
          List<String> shards = IntStream.range(0, 50).mapToObj(i -> "shard" + i).toList();
          shards.forEach(
              shard -> IntStream.range(0, 3).forEach(_ -> c.addNode(shard, false).start()));
          c.awaitHealth();
          c.forgetThePast();

          c.nodes.stream()
              .filter(node -> node.servesAs(ServingState.Mode.MASTER))
              .forEach(Host::kill);
          c.awaitHealth();
          assertThat(c.events()).filteredOn("+switch-master"::equals).hasSameSizeAs(shards);
          assertThat(c.nodes).allMatch(node -> node.checker.outage() < Timeline.millis(1000));
        });
  }
}

package io.holdfast.chaos.sim;

import static io.holdfast.chaos.sim.Cluster.LOSSES;
import static io.holdfast.chaos.sim.Cluster.MAIN;
import static io.holdfast.chaos.sim.Seeds.story;
import static org.assertj.core.api.Assertions.assertThat;

import io.holdfast.node.cluster.ServingState;
import io.holdfast.protocol.cluster.ClusterSetting;
import io.holdfast.protocol.cluster.Durability;
import io.holdfast.protocol.cluster.Loss;
import io.holdfast.sentinel.core.Request;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Stories in which nodes come back from their files, after crashes and power cuts. */
class RecoveryTest {
  private static final Request FORCE = new Request.Failover(MAIN, null, true);

  @ParameterizedTest
  @EnumSource(names = {"LOG", "FLUSH"})
  void everyProcessIsKilledAndStartedInAnyOrderAndNothingIsLost(Durability level) {
    story(
        level,
        2,
        c -> {
          c.network.hosts().forEach(Host::kill);
          c.startInAnyOrder();
          c.awaitHealth();
          assertThat(c.events()).doesNotContainAnyElementsOf(LOSSES);
          assertThat(c.fullSyncs).isZero();
        });
  }

  @Test
  void oneKilledCopyIsEnough() {
    story(
        c -> {
          c.nodes.forEach(Host::kill);
          c.time.pick(c.nodes).start();
          c.awaitHealth();
          assertThat(c.events()).doesNotContainAnyElementsOf(LOSSES);
        });
  }

  @Test
  void aRebootedHostIsNotInSyncOnItsOwnWord() {
    story(
        1,
        c -> {
          SimNode killed = c.master();
          SimNode rebooted = c.replicas().getFirst();
          killed.kill();
          rebooted.cutPower();
          rebooted.start();
          c.runFor(3000);
          assertThat(c.inSync(rebooted)).isFalse();
          assertThat(c.waiting()).contains("may have lost", "Start those that are down");
          killed.start();
          c.awaitHealth();
          assertThat(c.master()).isEqualTo(killed);
          assertThat(c.events()).doesNotContainAnyElementsOf(LOSSES);
        });
  }

  @Test
  void afterAPowerCutTheShardWaitsForEveryCopyAndAnnouncesTheLongestLog() {
    story(
        c -> {
          c.nodes.forEach(SimNode::cutPower);
          long longest =
              c.nodes.stream()
                  .mapToLong(n -> n.disk.written().contents().data().writes())
                  .max()
                  .orElseThrow();
          c.nodes.subList(0, 2).forEach(Host::start);
          c.runFor(2000);
          c.nodes.getFirst().restart(); // On the same boot, which must not settle the doubt.
          c.runFor(2000);
          assertThat(c.shard().failingOver()).isTrue();
          c.nodes.getLast().start();
          c.await("a master", () -> !c.shard().failingOver());
          assertThat(c.master().contents().writes()).isEqualTo(longest);
          assertThat(c.shard().losses()).extracting(Loss::kind).containsExactly(Loss.Kind.POSSIBLE);
          c.awaitHealth();
          assertThat(c.master().warnings()).anyMatch(line -> line.contains("may be lost"));
        });
  }

  @Test
  void underFlushAPowerCutLosesNothing() {
    story(
        Durability.FLUSH,
        2,
        c -> {
          c.nodes.forEach(SimNode::cutPower);
          c.time.pick(c.nodes).start();
          c.awaitHealth();
          assertThat(c.events()).doesNotContainAnyElementsOf(LOSSES);
        });
  }

  @Test
  void aLoadingNodeIsWaitedForEvenUnderLossyFailover() {
    story(
        0,
        c -> {
          SimNode loading = c.master();
          c.set(ClusterSetting.LOSSY_FAILOVER, "yes");
          c.loadMillis = 12_000;
          loading.cutPower();
          loading.start();
          c.runFor(100);
          c.addNode(MAIN, false).start();
          c.runFor(3000);
          assertThat(c.waiting()).contains(loading.address + " is loading");
          assertThat(c.ask(FORCE)).startsWith("INPROG").contains("is loading");
          assertThat(c.shard().down()).isEmpty();
          c.awaitHealth();
          assertThat(c.master()).isEqualTo(loading);
          assertThat(c.events()).doesNotContain("+lossy-failover", "+empty-start");
        });
  }

  @Test
  void aLoadingNodeStallsNeitherAMasterNorAFailover() {
    story(
        c -> {
          c.loadMillis = 6000;
          c.replicas().getFirst().restart();
          c.runFor(1000);
          SimNode old = c.master();
          old.restart();
          c.awaitNewMaster(old);
          assertThat(c.outageMillis()).isLessThan(400);
          c.awaitHealth();
          assertThat(c.fullSyncs).isZero();
        });
  }

  @Test
  void theLastCopyHasFlushedEverythingByTheTimeItIsTheLast() {
    story(
        1,
        c -> {
          SimNode last = c.master();
          c.requestGapMillis = 2;
          c.runFor(100);
          c.replicas().getFirst().loseDirectory();
          c.await("the drop", () -> c.shard().inSync().size() == 1);
          c.runFor(c.time.pick(List.of(0, 5, 500)));
          last.cutPower();
          last.start();
          c.awaitHealth();
          assertThat(c.events()).doesNotContainAnyElementsOf(LOSSES);
        });
  }

  @Test
  void aDeposedMasterIsCutBackToWhereTheHistoriesPart() {
    story(
        c -> {
          SimNode old = c.master();
          c.network.isolate(old);
          c.await(
              "a held write",
              () -> old.contents().writes() > c.checker().acknowledged().writes() + 1);
          c.awaitNewMaster(old);
          old.links.reset();
          if (c.time.chance(0.5)) {
            old.restart();
          }
          c.network.heal();
          c.awaitHealth();
          assertThat(c.cutBacks).isOne();
          assertThat(c.fullSyncs).isZero();
        });
  }

  @Test
  void damagedFilesAreReplacedFromAPeerAndKeptAside() {
    story(
        1,
        c -> {
          SimNode damaged = c.master();
          c.nodes.forEach(Host::kill);
          damaged.damageFiles();
          damaged.start();
          c.runFor(2000);
          assertThat(damaged.servesAs(ServingState.Mode.MASTER)).isFalse();
          c.repairEverything();
          c.awaitHealth();
          assertThat(c.events()).doesNotContainAnyElementsOf(LOSSES);
          assertThat(damaged.disk.keptAside).isNotNull();
        });
  }

  @Test
  void theOnlyCopyIsDamagedAndIsLeftAloneUntilAnOperatorAcceptsTheLoss() {
    story(
        0,
        c -> {
          SimNode node = c.master();
          node.damageFiles();
          node.restart();
          c.runFor(3000);
          assertThat(c.waiting())
              .contains("its files are damaged", "holdfast failover main --force");
          assertThat(node.disk.isDamaged()).isTrue();
          assertThat(c.ask(FORCE)).isNull();
          assertThat(c.shard().losses()).extracting(Loss::kind).containsExactly(Loss.Kind.FORCED);
        });
  }

  @Test
  void aReplicaThatFailedARecordDoesNotSaveOverItsLog() {
    story(
        1,
        c -> {
          SimNode master = c.master();
          SimNode spoilt = c.replicas().getFirst();
          c.sentinels.forEach(Host::kill);
          spoilt.links.failsNextRecord = true;
          c.await("the failure", () -> !spoilt.view().online());
          master.loseDirectory();
          spoilt.terminate();
          c.await("its exit", () -> !spoilt.alive());
          c.repairEverything();
          c.awaitHealth();
          assertThat(c.events()).doesNotContainAnyElementsOf(LOSSES);
        });
  }

  @Test
  void aCopyThatComesBackAfterAForcedFailoverIsKeptAside() {
    story(
        1,
        c -> {
          SimNode old = c.master();
          SimNode stale = c.replicas().getFirst();
          stale.kill();
          c.runFor(500);
          old.kill();
          Data acknowledged = c.checker().acknowledged();
          stale.start();
          c.runFor(500);
          assertThat(c.ask(FORCE)).isNull();
          old.start();
          c.awaitHealth();
          assertThat(old.disk.keptAside.data().includes(acknowledged)).isTrue();
        });
  }

  @Test
  void aCrashDuringRecoveryChangesNothing() {
    story(
        c -> {
          c.loadMillis = 400;
          for (int i = 0; i < 5; i++) {
            c.nodes.forEach(Host::restart);
            c.runFor(c.time.below(500));
          }
          c.awaitHealth();
          assertThat(c.events()).doesNotContainAnyElementsOf(LOSSES);
        });
  }

  @Test
  void theLogOfAnEarlierLevelBringsNothingBack() {
    story(
        c -> {
          c.set(ClusterSetting.DURABILITY, Durability.MEMORY);
          c.runFor(500);
          c.nodes.forEach(Host::restart);
          c.await("an empty start", () -> c.events().contains("+empty-start"));
          assertThat(c.master().contents().writes()).isZero();
        });
  }

  @Test
  void aCacheThatIsGivenALogKeepsItsEarlierWritesToo() {
    story(
        Durability.MEMORY,
        2,
        c -> {
          c.set(ClusterSetting.DURABILITY, Durability.LOG);
          c.runFor(500);
          assertThat(c.outageMillis()).isLessThan(200);
          c.nodes.forEach(Host::restart);
          c.awaitHealth();
          assertThat(c.events()).doesNotContainAnyElementsOf(LOSSES);
        });
  }

  @Test
  void underMemoryAnOldShutdownSnapshotNeitherBlocksNorComesBack() {
    story(
        Durability.MEMORY,
        2,
        c -> {
          c.nodes.forEach(SimNode::terminate);
          c.await("every exit", () -> c.nodes.stream().noneMatch(Host::alive));
          Data old = c.nodes.getFirst().disk.written().contents().data();
          c.startInAnyOrder();
          c.awaitHealth();
          c.set(ClusterSetting.LOSSY_FAILOVER, c.time.chance(0.5) ? "yes" : "no");
          c.forgetThePast();
          c.nodes.forEach(Host::restart);
          c.await("a loss", () -> !c.shard().losses().isEmpty());
          c.awaitWrite();
          assertThat(c.shard().losses().getFirst().toString()).startsWith("started empty");
          assertThat(c.master().contents().includes(old)).isFalse();
        });
  }

  @Test
  void aForgottenNodeBringsNothingBack() {
    story(
        1,
        c -> {
          SimNode master = c.master();
          SimNode forgotten = c.replicas().getFirst();
          forgotten.kill();
          Data old = forgotten.disk.written().contents().data();
          assertThat(c.ask(new Request.Forget(forgotten.member().id()))).isNull();
          c.set(ClusterSetting.LOSSY_FAILOVER, "yes");
          master.loseDirectory();
          forgotten.start();
          c.await("a loss", () -> !c.shard().losses().isEmpty());
          c.awaitWrite();
          assertThat(forgotten.contents().includes(old)).isFalse();
          assertThat(forgotten.disk.keptAside.data()).isSameAs(old);
        });
  }

  @Test
  void aNewShardDoesNotDropTheKeysOfItsSnapshotUnasked() {
    story(
        c -> {
          SimNode node = c.addNode("second", false);
          node.seed(Contents.EMPTY.write(0, 1));
          node.start();
          c.runFor(1000);
          node.restart();
          c.runFor(2000);
          assertThat(node.stored().of(0).writes()).isOne();
          assertThat(node.warnings())
              .anyMatch(line -> line.contains("16384 slots that shard second does not own"));
          assertThat(c.follower().view().shards().get("second").advice()).contains("--force");
          assertThat(c.ask(new Request.Failover("second", null, true))).isNull();
          assertThat(c.shard("second").losses()).hasSize(1);
        });
  }
}

package io.holdfast.chaos.sim;

import static io.holdfast.chaos.sim.Cluster.LOSSES;
import static io.holdfast.chaos.sim.Seeds.story;
import static org.assertj.core.api.Assertions.assertThat;

import io.holdfast.node.cluster.ServingState;
import io.holdfast.protocol.cluster.ClusterSetting;
import io.holdfast.protocol.cluster.DiskFault;
import io.holdfast.protocol.cluster.Durability;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Stories in which a disk stalls, fills or fails under a running node. */
class DiskFaultsTest {

  @ParameterizedTest
  @EnumSource
  void aMasterWithABadDiskHandsOverAndLeavesTheSet(DiskFault.Kind kind) {
    story(
        c -> {
          SimNode old = c.master();
          strike(old, kind);
          c.awaitNewMaster(old);
          assertThat(c.events()).contains("+handover").doesNotContain("+sdown");
          assertThat(c.shard().inSync()).hasSize(2).doesNotContain(old.member());
          assertThat(c.outageMillis()).isLessThan(kind == DiskFault.Kind.STALLED ? 2600 : 600);
        });
  }

  @ParameterizedTest
  @EnumSource
  void replicasWithBadDisksAreDroppedAndTheMasterStays(DiskFault.Kind kind) {
    story(
        c -> {
          c.replicas().forEach(replica -> strike(replica, kind));
          c.runFor(4000);
          assertThat(c.shard().inSync()).containsExactly(c.master().member());
          assertThat(c.events()).doesNotContain("+new-epoch");
          assertThat(c.outageMillis()).isLessThan(kind == DiskFault.Kind.STALLED ? 2600 : 600);
        });
  }

  @ParameterizedTest
  @EnumSource
  void theLastCopyRefusesWritesWithTheCauseServesReadsAndResumes(DiskFault.Kind kind) {
    story(
        1,
        c -> {
          strike(c.replicas().getFirst(), kind);
          c.runFor(500);
          strike(c.master(), kind);
          c.runFor(4000);
          ServingState state = c.master().frontEnd.servingState();
          assertThat(state.writeBan().error())
              .startsWith("MISCONF")
              .containsIgnoringCase(kind.name());
          assertThat(state.writeBan().sparesDeletes()).isEqualTo(kind == DiskFault.Kind.FULL);
          assertThat(c.master().servesAs(ServingState.Mode.MASTER)).isTrue();
          assertThat(c.follower().view().shards().get(Cluster.MAIN).nodes())
              .allMatch(node -> node.copy().diskFault().kind() == kind);
          c.master().disk.repair();
          c.awaitWrite();
        });
  }

  @Test
  void aSlowFlushDelaysWritesAndCostsNobodyItsPlace() {
    story(
        c -> {
          c.nodes.forEach(node -> node.stallDisk(Timeline.millis(1500), false));
          c.runFor(2000);
          assertThat(c.outageMillis()).isBetween(1000L, 1600L);
          assertThat(c.events()).isEmpty();
        });
  }

  @Test
  void filesWhoseFlushFailedAreNotBelievedUntilTheyAreWrittenAnew() {
    story(
        0,
        c -> {
          SimNode node = c.master();
          node.failDisk();
          c.runFor(500);
          boolean rewritten = c.time.chance(0.5);
          if (rewritten) {
            node.disk.repair();
            c.awaitWrite();
          }
          node.restart();
          c.awaitHealth();
          assertThat(c.events().contains("+possible-loss")).isEqualTo(!rewritten);
        });
  }

  @ParameterizedTest
  @EnumSource(names = {"MEMORY", "LOG"})
  void theOnlyCopyRefusesAStopThatCannotSave(Durability level) {
    story(
        level,
        0,
        c -> {
          SimNode node = c.master();
          node.failDisk();
          c.runFor(500);
          node.terminate();
          c.runFor(2000);
          assertThat(node.alive()).isTrue();
          node.disk.repair();
          c.awaitWrite();
          node.terminate();
          c.await("its exit", () -> !node.alive());
          node.start();
          c.awaitHealth();
          assertThat(c.events()).doesNotContainAnyElementsOf(LOSSES);
        });
  }

  @Test
  void withTooFewReplicasWritesAreRefusedUntilOneIsBack() {
    story(
        c -> {
          c.set(ClusterSetting.MIN_REPLICAS_TO_WRITE, 1);
          List<SimNode> replicas = c.replicas();
          replicas.getFirst().kill();
          c.runFor(500);
          c.awaitWrite();
          replicas.getLast().kill();
          c.runFor(500);
          int writes = c.master().contents().writes();
          c.runFor(1000);
          assertThat(c.master().contents().writes()).isEqualTo(writes);
          assertThat(c.master().frontEnd.servingState().writeBan().error())
              .startsWith("NOREPLICAS");
          assertThat(c.master().servesAs(ServingState.Mode.MASTER)).isTrue();
          replicas.getFirst().start();
          c.awaitWrite();
        });
  }

  private static void strike(SimNode node, DiskFault.Kind kind) {
    switch (kind) {
      case STALLED -> node.stallDisk(Timeline.millis(60_000), true);
      case FULL -> node.fillDisk();
      case FAILED -> node.failDisk();
    }
  }
}

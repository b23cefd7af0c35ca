package io.holdfast.chaos.sim;

import static io.holdfast.chaos.sim.Seeds.story;
import static org.assertj.core.api.Assertions.assertThat;

import io.holdfast.node.cluster.ServingState;
import io.holdfast.protocol.cluster.Change;
import io.holdfast.protocol.cluster.Durability;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Each story forces a race that would lose a write or serve a stale read, were it not closed. */
class RacesTest {
  @Test
  void theOldMasterCannotDropTheReplicaThatIsBeingPromoted() {
    story(
        1,
        c -> {
          SimNode old = c.master();
          SimNode heir = c.replicas().getFirst();
          c.consensus.holdBack(change -> change instanceof Change.SetInSync);
          c.network.cut(List.of(old), List.of(heir));
          c.await("a request to drop it", () -> !c.consensus.heldBack().isEmpty());
          c.network.isolate(old);
          c.await("a new epoch", () -> c.shard().failingOver());

          c.consensus.heldBack().forEach(c.consensus::commit);
          assertThat(c.inSync(heir)).isTrue();
          c.awaitNewMaster(old);
        });
  }

  @Test
  void aDelayedAddCannotLandAfterTheMasterHasGivenUpOnTheReplica() {
    story(
        0,
        c -> {
          SimNode newcomer = c.addNode(Cluster.MAIN, false);
          c.consensus.holdBack(change -> change instanceof Change.SetInSync);
          newcomer.start();
          c.await("a request to add it", () -> !c.consensus.heldBack().isEmpty());
          Change add = c.consensus.heldBack().getFirst();
          newcomer.freeze();
          c.runFor(3000);
          assertThat(c.outageMillis()).as("it waits while the add might land").isGreaterThan(2900);

          c.consensus.holdBack(_ -> false);
          c.awaitWrite();
          c.consensus.commit(add);
          assertThat(c.inSync(newcomer)).isFalse();
        });
  }

  @Test
  void aCleanRestartInheritsMembershipButItsSnapshotServesOnlyOnce() {
    story(
        Durability.MEMORY,
        0,
        c -> {
          SimNode node = c.master();
          node.terminate();
          c.await("its exit", () -> !node.alive());
          node.start();
          c.awaitWrite();
          assertThat(c.events()).doesNotContain("+lossy-failover", "+empty-start");

          Data old = node.disk.written().contents().data();
          node.restart();
          c.await("an empty start", () -> c.events().contains("+empty-start"));
          c.awaitWrite();
          assertThat(node.contents().includes(old)).isFalse();
        });
  }

  @Test
  void aCleanSnapshotOfAMemberThatWasDroppedInheritsNothing() {
    story(
        1,
        c -> {
          SimNode master = c.master();
          SimNode replica = c.replicas().getFirst();
          replica.terminate();
          c.await("its exit", () -> !replica.alive());
          c.awaitWrite();
          master.freeze();
          replica.start();
          c.runFor(4000);
          assertThat(c.master()).isEqualTo(master);
        });
  }

  @Test
  void anInheritedMembershipComesWithTheLeasesItGranted() {
    story(
        1,
        c -> {
          SimNode old = c.master();
          SimNode replica = c.replicas().getFirst();
          c.consensus.holdBack(change -> change instanceof Change.BeginFailover);
          c.network.cut(List.of(old), c.sentinels);
          replica.terminate();
          c.await("its exit", () -> !replica.alive());
          c.consensus.holdBack(_ -> false);
          replica.start();
          c.await("its return", () -> c.inSync(replica));
          c.consensus.heldBack().forEach(c.consensus::commit);
          c.awaitNewMaster(old);
          assertThat(old.servesAs(ServingState.Mode.MASTER)).isFalse();
        });
  }

  @Test
  void nobodyJoinsWhileTheMasterWaitsOutLeasesThatANewcomerKnowsNothingOf() {
    story(
        0,
        c -> {
          SimNode master = c.master();
          master.terminate();
          c.await("its exit", () -> !master.alive());
          master.start();
          SimNode newcomer = c.addNode(Cluster.MAIN, false);
          newcomer.start();
          c.await("its joining", () -> c.inSync(newcomer));
          assertThat(master.view().online()).isTrue();
        });
  }

  @Test
  void aLeaseFromOneReplicaOfTwoIsNotEnough() {
    story(
        c -> {
          SimNode old = c.master();
          SimNode loyal = c.replicas().getFirst();
          c.network.isolate(old, loyal);
          c.awaitNewMaster(old);
          assertThat(old.servesAs(ServingState.Mode.MASTER)).isFalse();
          assertThat(loyal.servesAs(ServingState.Mode.REPLICA)).isFalse();
        });
  }

  @Test
  void aMasterThatIsPromotedAgainWaitsOutTheReadLeasesItGranted() {
    story(
        1,
        c -> {
          SimNode replica = c.replicas().getFirst();
          c.requestGapMillis = 1;
          c.network.cut(List.of(replica), c.sentinels);
          c.runFor(1500);
          c.consensus.commit(new Change.BeginFailover(Cluster.MAIN, 1, Change.Cause.MASTER_DOWN));
          c.await("its promotion", () -> !c.inSync(replica));
          c.awaitWrite();
          assertThat(replica.servesAs(ServingState.Mode.REPLICA)).isFalse();
        });
  }

  @Test
  void aLeaseGrantThatArrivesLateIsWorthNothing() {
    story(
        1,
        c -> {
          SimNode old = c.master();
          c.network.cut(List.of(old), c.sentinels);
          c.network.roundTrip(20);
          c.runFor(c.time.below(50));
          old.stall(old.control, Timeline.millis(2000));
          c.awaitNewMaster(old);
          assertThat(
                  c.time.runUntil(
                      () -> old.servesAs(ServingState.Mode.MASTER), Timeline.millis(2000)))
              .isFalse();
        });
  }

  @Test
  void aNewMasterShowsNothingThatAnotherFailoverCouldUndo() {
    story(
        c -> {
          SimNode first = c.master();
          SimNode ahead = c.replicas().getFirst();
          SimNode behind = c.replicas().getLast();
          c.network.cutOneWay(first, behind);
          c.await(
              "a write on one replica only",
              () -> ahead.contents().writes() > behind.contents().writes() + 1);
          // Leases will flow between the two, but the second applies nothing more.
          first.kill();
          c.await("a promotion", () -> c.master().equals(ahead));
          behind.workFor(Timeline.millis(700));
          assertThat(
                  c.time.runUntil(
                      () -> ahead.servesAs(ServingState.Mode.MASTER), Timeline.millis(600)))
              .isFalse();
          ahead.kill();
          c.awaitNewMaster(ahead);
        });
  }

  @Test
  void aDeposedMasterClosesHeldWritesUnansweredAndSyncsInFullBeingOffTheHistory() {
    story(
        Durability.MEMORY,
        2,
        c -> {
          SimNode old = c.master();
          c.network.isolate(old);
          c.await(
              "a held write",
              () -> old.contents().writes() > c.checker().acknowledged().writes() + 1);
          c.awaitNewMaster(old);
          old.links.reset();
          c.network.heal();
          c.awaitHealth();
          assertThat(c.checker().unanswered()).isPositive();
          assertThat(c.fullSyncs).isOne();
        });
  }
}

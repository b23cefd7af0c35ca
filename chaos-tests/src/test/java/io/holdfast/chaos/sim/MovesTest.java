package io.holdfast.chaos.sim;

import static io.holdfast.chaos.sim.Cluster.MAIN;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.holdfast.node.cluster.SlotLayout.Stage;
import io.holdfast.protocol.cluster.Change;
import io.holdfast.protocol.cluster.ClusterSetting;
import io.holdfast.protocol.cluster.Durability;
import io.holdfast.protocol.cluster.Move.Phase;
import io.holdfast.protocol.cluster.Shard;
import io.holdfast.sentinel.core.Request;
import java.util.List;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Stories about moving a quarter of the slots between two shards of three nodes. */
class MovesTest {
  private static final String OTHER = "other";
  private static final int SLOT = SlotClients.SLOTS.getLast();

  @Test
  void slotsMoveThereAndBackWithAShortPause() {
    story(
        c -> {
          c.requestGapMillis = 3;
          for (String target : List.of(OTHER, MAIN, OTHER)) {
            c.slots.checker(SLOT).resetOutage();
            start(c, target);
            c.slots.awaitRest();
            assertThat(c.slots.owner(SLOT).name()).isEqualTo(target);
            assertThat(c.slots.checker(SLOT).outage()).isLessThan(Timeline.millis(50));
          }
          assertThat(c.events()).containsOnly("+move", "+moved");
        });
  }

  @ParameterizedTest
  @EnumSource
  void theSourcesMasterDies(Phase phase) {
    rollsBack(phase, c -> c.master().kill());
  }

  @ParameterizedTest
  @EnumSource
  void theTargetsMasterDies(Phase phase) {
    rollsBack(phase, c -> c.master(OTHER).kill());
  }

  @ParameterizedTest
  @EnumSource
  void theWholeTargetGoesSilent(Phase phase) {
    rollsBack(phase, c -> c.nodesOf(OTHER).forEach(Host::freeze));
  }

  @ParameterizedTest
  @EnumSource
  void theRaftLeaderDies(Phase phase) {
    story(
        c -> {
          reach(c, phase);
          c.consensus.leader().kill();
          c.slots.awaitRest();
          assertThat(c.slots.owner(SLOT).name()).isEqualTo(OTHER);
        });
  }

  @Test
  void aHandoverCallsTheMoveOff() {
    story(
        c -> {
          c.consensus.holdBack(change -> isEndOf(Phase.COPYING, change));
          reach(c, Phase.COPYING);
          assertThat(c.ask(new Request.Failover(OTHER, null, false))).isNull();
          c.slots.awaitRest();
          assertThat(c.slots.owner(SLOT).name()).isEqualTo(MAIN);
        });
  }

  @Test
  void theMastersCannotReachEachOtherOnceTheSlotsArePaused() {
    story(
        c -> {
          reach(c, Phase.SWITCHING);
          c.network.cut(List.of(c.master()), List.of(c.master(OTHER)));
          c.slots.awaitRest();
          assertThat(c.slots.owner(SLOT).name()).isEqualTo(MAIN);
          assertThat(c.slots.checker(SLOT).outage()).isLessThan(Timeline.millis(3300));
        });
  }

  @Test
  void withoutSentinelsACopyPausesNothing() {
    story(
        c -> {
          reach(c, Phase.COPYING);
          c.sentinels.forEach(Host::kill);
          c.runFor(3000);
          assertThat(c.slots.checker(SLOT).outage()).isLessThan(Timeline.millis(100));
        });
  }

  /** The source's successor resumes the slots, so a commit that was on its way must not count. */
  @ParameterizedTest
  @ValueSource(strings = {MAIN, OTHER})
  void aCommitThatComesAfterAFailoverIsVoid(String failing) {
    story(
        c -> {
          c.consensus.holdBack(change -> isEndOf(Phase.SWITCHING, change));
          start(c, OTHER);
          c.await("the commit to be proposed", () -> !c.consensus.heldBack().isEmpty());
          c.master(failing).kill();
          long from = c.time.now();
          c.await("a write", () -> c.slots.checker(SLOT).lastAckAt() > from);

          c.consensus.heldBack().forEach(c.consensus::commit);
          assertThat(c.slots.owner(SLOT).name()).isEqualTo(MAIN);
        });
  }

  /** The target serves by then, so the source must not give up waiting and serve as well. */
  @Test
  void aSourceThatMissesTheCommitStaysPaused() {
    story(
        c -> {
          c.consensus.holdBack(change -> isEndOf(Phase.SWITCHING, change));
          start(c, OTHER);
          c.await("the commit to be proposed", () -> !c.consensus.heldBack().isEmpty());
          c.network.cut(c.nodesOf(MAIN), c.sentinels);
          c.consensus.commit(c.consensus.heldBack().getFirst());
          c.runFor(5000);

          assertThat(c.slots.checker(SLOT).outage()).isLessThan(Timeline.millis(100));
          assertThat(c.nodesOf(MAIN))
              .allMatch(node -> node.stored().layout().stage() == Stage.LEAVING);
        });
  }

  @ParameterizedTest
  @ValueSource(strings = {MAIN, OTHER})
  void aMasterDiesBeforeItHearsOfTheCommit(String failing) {
    story(
        c -> {
          start(c, OTHER);
          c.await("the commit", () -> c.events().contains("+moved"));
          c.master(failing).kill();
          c.slots.awaitRest();
          assertThat(c.slots.owner(SLOT).name()).isEqualTo(OTHER);
        });
  }

  @Test
  void slotsThatOnlyTheTargetsMasterHasAreNotCommitted() {
    story(MovesTest::loseTheTargetsMasterWithTheLastWrites);
  }

  @Test
  void aTargetThatDoesNotWaitForItsReplicasIsCaught() {
    assertThatThrownBy(
            () ->
                story(
                    c -> {
                      c.sabotage = Sabotage.ARRIVAL;
                      loseTheTargetsMasterWithTheLastWrites(c);
                    }))
        .rootCause()
        .hasMessageMatching(".*an acknowledged write.*|a master's read was stale");
  }

  private static void loseTheTargetsMasterWithTheLastWrites(Cluster c) {
    SimNode master = c.master(OTHER);
    c.set(
        ClusterSetting.DURABILITY,
        Durability.MEMORY); // Or the master would also await their flushes.
    c.runFor(300);
    c.network.cut(
        List.of(master), c.nodesOf(OTHER).stream().filter(node -> !node.equals(master)).toList());
    reach(c, Phase.SWITCHING);
    c.runFor(100);
    master.kill();
    c.slots.awaitRest();
  }

  @ParameterizedTest
  @EnumSource
  void everyProcessIsKilled(Phase phase) {
    story(
        c -> {
          reach(c, phase);
          c.runFor(c.time.below(20));
          c.network.hosts().forEach(Host::kill);
          c.startInAnyOrder();
          c.slots.awaitRest();
          assertThat(c.events()).doesNotContainAnyElementsOf(Cluster.LOSSES);
        });
  }

  /** The source deletes its keys by then. */
  @Test
  void theTargetLosesItsPowerAsTheMoveCommits() {
    story(
        c -> {
          c.fullSyncMillis = 2;
          c.requestGapMillis = 2;
          start(c, OTHER);
          c.await("the commit", () -> c.events().contains("+moved"));
          Data moved = c.slots.checker(SLOT).acknowledged();
          c.nodesOf(OTHER).forEach(SimNode::cutPower);
          c.repairEverything();
          c.awaitHealth();
          assertThat(c.master(OTHER).stored().of(SLOT).includes(moved)).isTrue();
        });
  }

  @Test
  void aLateRepeatOfTheOrderStartsNothing() {
    story(
        c -> {
          Shard before = c.shard();
          start(c, OTHER);
          c.consensus.commit(new Change.AbortMove(MAIN, c.shard().move().id(), "a test"));
          c.consensus.commit(
              new Change.StartMove(
                  MAIN, before.epoch(), before.inSyncVersion(), OTHER, SlotClients.quarter(SLOT)));
          assertThat(c.shard().move()).isNull();
        });
  }

  @Test
  void onlyAShardThatIsDrainedAndStoppedCanBeForgotten() {
    story(
        c -> {
          assertThat(c.ask(new Request.Forget(MAIN))).contains("run holdfast drain main");
          assertThat(c.ask(new Request.Forget(OTHER))).contains("is running");
          c.nodesOf(OTHER).forEach(SimNode::loseDirectory);
          assertThat(c.ask(new Request.Forget(OTHER))).isNull();
          c.await("the news to spread", () -> c.master().view().map().shard(OTHER).isEmpty());
          c.nodesOf(OTHER).getFirst().checker.lossAnnounced(0);
        });
  }

  private static void rollsBack(Phase phase, Consumer<Cluster> fault) {
    story(
        c -> {
          reach(c, phase);
          fault.accept(c);
          long from = c.time.now();
          c.await("the rollback", () -> c.events().contains("-move"));
          c.await("a write", () -> c.slots.checker(SLOT).lastAckAt() > from);
          assertThat(c.slots.owner(SLOT).name()).isEqualTo(MAIN);
          assertThat(c.slots.checker(SLOT).outage()).isLessThan(Timeline.millis(1500));

          c.repairEverything();
          c.awaitHealth();
          start(c, OTHER);
          c.slots.awaitRest();
          assertThat(c.slots.owner(SLOT).name()).isEqualTo(OTHER);
        });
  }

  private static boolean isEndOf(Phase phase, Change change) {
    return change instanceof Change.AdvanceMove advance && advance.finished() == phase;
  }

  private static void start(Cluster c, String target) {
    c.follower()
        .ask(new Request.MoveSlots(c.slots.owner(SLOT).name(), target, SlotClients.quarter(SLOT)));
    c.await("the move to start", () -> c.shard().move() != null);
  }

  private static void reach(Cluster c, Phase phase) {
    start(c, OTHER);
    c.await(phase.toString(), () -> c.shard().move().phase() == phase);
  }

  private static void story(Consumer<Cluster> plot) {
    Seeds.play(
        Long.getLong("sim.tellings", 5),
        c -> {
          c.start(2);
          for (int i = 0; i < 3; i++) {
            c.addNode(OTHER, false).start();
          }
          c.awaitHealth();
          c.slots = new SlotClients(c);
          c.slots.awaitRest();
          c.slots.checker(SLOT).resetOutage();
          c.forgetThePast();
          plot.accept(c);
          c.repairEverything();
          c.awaitHealth();
          c.slots.awaitRest();
        });
  }
}

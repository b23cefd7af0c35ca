package io.holdfast.chaos.sim;

import static io.holdfast.chaos.sim.Seeds.story;
import static org.assertj.core.api.Assertions.assertThat;

import io.holdfast.node.cluster.ServingState;
import io.holdfast.protocol.cluster.Change;
import io.holdfast.protocol.cluster.Durability;
import io.holdfast.protocol.cluster.Loss;
import io.holdfast.sentinel.core.Request;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Stories about what operators do: handovers, restarts, forced failovers. */
class OperatorTest {
  private static final Request HANDOVER = new Request.Failover(Cluster.MAIN, null, false);
  private static final Request FORCE = new Request.Failover(Cluster.MAIN, null, true);

  @Test
  void aHandoverPausesBrieflyAnswersEveryWriteAndNeedsNoFullSync() {
    story(
        c -> {
          hurry(c);
          SimNode old = c.master();
          assertThat(c.ask(HANDOVER)).isNull();
          assertThat(c.master()).isNotEqualTo(old);
          c.awaitHealth();
          assertThat(c.outageMillis()).isLessThan(50);
          assertThat(c.checker().unanswered()).isZero();
          assertThat(c.fullSyncs).isZero();
          assertThat(c.events()).doesNotContain("-in-sync", "+sdown");
        });
  }

  @Test
  void aSuccessorThatIsSlowToStartCostsNoMoreThanItsDelay() {
    story(
        c -> {
          hurry(c);
          SimNode target = c.replicas().getFirst();
          c.follower().ask(handoverTo(target));
          c.await("its promotion", () -> c.master().equals(target));
          target.stall(target.control, Timeline.millis(135));
          c.awaitHealth();
          assertThat(c.outageMillis()).isLessThan(135 + 50);
        });
  }

  @Test
  void aHandoverWorksOverSlowLinks() {
    story(
        c -> {
          c.network.roundTrip(80);
          c.runFor(1000);
          assertThat(c.ask(HANDOVER)).isNull();
          assertThat(c.checker().unanswered()).isZero();
        });
  }

  @Test
  void aHandoversTargetThatDiesAfterTheCommitIsFailedOver() {
    story(
        c -> {
          SimNode target = c.replicas().getFirst();
          c.follower().ask(handoverTo(target));
          c.await("the commit", () -> c.master().equals(target));
          target.kill();
          c.awaitNewMaster(target);
          assertThat(c.outageMillis()).isLessThan(500);
        });
  }

  /** The old master still holds leases then, and its successor must not serve until they end. */
  @Test
  void aHandoverCommitsLateBehindTheBackOfAMasterThatHasCarriedOn() {
    story(
        c -> {
          SimNode old = c.master();
          c.consensus.holdBack(Change.CommitHandover.class::isInstance);
          c.follower().ask(HANDOVER);
          c.runFor(1500);
          assertThat(old.servesAs(ServingState.Mode.MASTER)).isTrue();
          c.network.isolate(old);
          c.consensus.commit(c.consensus.heldBack().getFirst());
          assertThat(c.master()).isNotEqualTo(old);
          c.awaitNewMaster(old);
        });
  }

  @Test
  void aHandoverIsRolledBackIfItsTargetDiesBeforeTheCommit() {
    story(
        c -> {
          SimNode old = c.master();
          SimNode target = c.replicas().getFirst();
          SimSentinel.Ticket ticket = c.follower().ask(handoverTo(target));
          c.await("the handover", () -> c.shard().successor() != null);
          target.kill();
          c.runFor(1000);
          assertThat(c.master()).isEqualTo(old);
          assertThat(ticket.error).contains("called off");
          assertThat(c.outageMillis()).isLessThan(350);
        });
  }

  @Test
  void aPausedMasterCarriesOnIfTheSentinelsDie() {
    story(
        c -> {
          c.follower().ask(HANDOVER);
          c.await(
              "the pause",
              () -> c.master().frontEnd.servingState().mode() == ServingState.Mode.PAUSED);
          c.sentinels.forEach(Host::kill);
          c.runFor(3000);
          assertThat(c.outageMillis()).isLessThan(1200);
        });
  }

  @Test
  void aStandbyTakesOverByHandover() {
    story(
        c -> {
          SimNode standby = c.addNode(Cluster.MAIN, true);
          standby.start();
          c.awaitHealth();
          assertThat(c.ask(handoverTo(standby))).isNull();
          assertThat(c.master()).isEqualTo(standby);
          assertThat(c.ask(HANDOVER)).isNull();
          c.await("its leaving the set", () -> !c.inSync(standby));
        });
  }

  @Test
  void aRollingRestartBySigtermIsHardlyFelt() {
    story(
        c -> {
          hurry(c);
          for (SimNode node :
              List.of(c.master(), c.replicas().getFirst(), c.replicas().getLast())) {
            node.terminate();
            c.await("its exit", () -> !node.alive());
            c.runFor(500);
            node.start();
            c.awaitHealth();
          }
          assertThat(c.outageMillis()).isLessThan(60);
          assertThat(c.checker().unanswered()).isZero();
          assertThat(c.fullSyncs).isZero();
        });
  }

  @Test
  void aWholeClusterStoppedCleanlyKeepsEveryWriteInAnyOrder() {
    story(
        c -> {
          for (Host host : c.shuffledHosts()) {
            if (host instanceof SimNode node) {
              node.terminate();
            } else {
              host.kill();
            }
            c.runFor(c.time.pick(List.of(0, 0, 10, 500)));
          }
          c.await("every exit", () -> c.nodes.stream().noneMatch(Host::alive));
          c.startInAnyOrder();
          c.awaitHealth();
          assertThat(c.events()).doesNotContain("+lossy-failover", "+empty-start");
        });
  }

  @Test
  void anOutdatedCopyIsUsedOnlyByForceAndAnnouncedWithItsAge() {
    story(
        1,
        c -> {
          SimNode master = c.master();
          SimNode replica = c.replicas().getFirst();
          replica.kill();
          c.runFor(4500);
          master.loseDirectory();
          c.runFor(1000);
          assertThat(c.waiting()).contains("Start one of these nodes").doesNotContain("--force");
          assertThat(c.ask(FORCE)).startsWith("NOGOODSLAVE");
          replica.start();
          c.runFor(3000);
          assertThat(c.nodes).noneMatch(node -> node.servesAs(ServingState.Mode.MASTER));
          assertThat(c.waiting())
              .contains(master.address + " is down", "data that is 9 s old", "--force");
          assertThat(c.ask(HANDOVER)).startsWith("INPROG").contains("no in-sync copy");

          assertThat(c.ask(FORCE)).isNull();
          assertThat(c.events()).contains("+lossy-failover");
          assertThat(c.master().contents().writes()).isPositive();
          Loss loss = c.shard().losses().getFirst();
          assertThat(loss.kind()).isEqualTo(Loss.Kind.FORCED);
          assertThat(loss.timeMillis() - loss.keptUntilMillis()).isEqualTo(9000);
          c.runFor(3000);
          assertThat(c.shard().losses()).containsExactly(loss);
          assertThat(c.ask(new Request.DismissLosses(Cluster.MAIN))).isNull();
          assertThat(c.shard().losses()).isEmpty();
        });
  }

  @Test
  void theShardStartsEmptyOnlyWhenEveryNodeIsBackWithNothing() {
    story(
        Durability.MEMORY,
        2,
        c -> {
          c.nodes.forEach(Host::kill);
          c.nodes.subList(0, 2).forEach(Host::start);
          c.runFor(3000);
          assertThat(c.waiting()).contains("no in-sync copy");
          c.nodes.getLast().start();
          c.awaitWrite();
          assertThat(c.events()).contains("+empty-start");
        });
  }

  @Test
  void aStandbyIsPromotedUnaskedOnlyUnderLossyFailover() {
    story(
        0,
        c -> {
          SimNode old = c.master();
          c.addNode(Cluster.MAIN, true).start();
          c.awaitHealth();
          old.kill();
          c.runFor(3000);
          assertThat(c.waiting()).contains(old.address + " is down");

          assertThat(c.ask(new Request.Configure("Lossy-Failover", "YES"))).isNull();
          c.awaitNewMaster(old);
          assertThat(c.events()).contains("+lossy-failover");
        });
  }

  @Test
  void onlyAStoppedNodeThatTheShardCanSpareIsForgotten() {
    story(
        1,
        c -> {
          SimNode replica = c.replicas().getFirst();
          assertThat(c.ask(new Request.Forget(replica.address.toString())))
              .contains("it is running");
          replica.kill();
          assertThat(c.ask(new Request.Forget(replica.member().id()))).isNull();
          assertThat(c.shard().nodes()).hasSize(1);

          SimNode master = c.master();
          master.terminate();
          assertThat(c.ask(new Request.Forget(master.member().id())))
              .contains("counts on its data");
        });
  }

  @Test
  void requestsThatMakeNoSenseAreRefusedByName() {
    story(
        0,
        c -> {
          assertThat(c.ask(new Request.Failover("nope", null, false)))
              .startsWith("ERR No such master");
          assertThat(c.ask(HANDOVER)).startsWith("NOGOODSLAVE");
          assertThat(c.ask(new Request.Forget("nope"))).startsWith("ERR no node");
          assertThat(c.ask(new Request.Configure("nope", "yes"))).startsWith("ERR unknown setting");
          assertThat(c.ask(new Request.Configure("lossy-failover", "1"))).endsWith("yes or no");
        });
  }

  private static Request handoverTo(SimNode target) {
    return new Request.Failover(Cluster.MAIN, target.address.toString(), false);
  }

  /** Packs the writes so closely that a short pause shows. */
  private static void hurry(Cluster c) {
    c.requestGapMillis = 1;
    c.runFor(100);
    c.forgetThePast();
  }
}

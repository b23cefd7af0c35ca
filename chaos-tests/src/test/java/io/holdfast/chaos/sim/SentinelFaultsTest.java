package io.holdfast.chaos.sim;

import static io.holdfast.chaos.sim.Seeds.story;
import static org.assertj.core.api.Assertions.assertThat;

import io.holdfast.protocol.cluster.Change;
import io.holdfast.protocol.cluster.ClusterMap;
import io.holdfast.protocol.cluster.Message;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Stories in which something happens to the sentinels. */
class SentinelFaultsTest {
  @Test
  void withAllSentinelsStoppedTheShardKeepsServing() {
    story(
        c -> {
          c.sentinels.forEach(Host::kill);
          c.runFor(15_000);
          assertThat(c.outageMillis()).isLessThan(200);
          c.sentinels.forEach(Host::start);
          c.runFor(3000);
          assertThat(c.events()).isEmpty();
        });
  }

  @Test
  void aMinorityPromotesNobody() {
    story(
        c -> {
          c.network.cut(List.of(c.master()), List.of(c.consensus.leader()));
          c.runFor(5000);
          assertThat(c.events()).isEmpty();
        });
  }

  @Test
  void aSentinelFrozenForTwoMinutesAccusesNobody() {
    story(
        c -> {
          c.requestGapMillis = 100;
          // With one peer already against the master, a single false word would make a majority.
          SimSentinel sleeper = c.follower();
          c.network.cut(List.of(c.master()), List.of(c.consensus.leader()));
          sleeper.freeze();
          c.runFor(120_000);
          sleeper.thaw();
          c.runFor(3000);
          assertThat(c.events()).isEmpty();
        });
  }

  @Test
  void theRaftLeaderIsKilledWithTheMaster() {
    story(
        c -> {
          SimNode old = c.master();
          c.consensus.leader().kill();
          old.kill();
          c.awaitNewMaster(old);
          assertThat(c.outageMillis()).isLessThan(1200);
        });
  }

  @Test
  void theRaftLeaderDiesDuringAFailover() {
    story(
        c -> {
          SimNode old = c.master();
          old.kill();
          c.await("a new epoch", () -> c.shard().failingOver());
          c.consensus.leader().kill();
          c.awaitNewMaster(old);
          assertThat(c.outageMillis()).isLessThan(1200);
        });
  }

  @Test
  void aRaftLeaderThatReachesNoNodeHoldsNothingUp() {
    story(
        c -> {
          SimNode old = c.master();
          c.network.cut(List.of(c.consensus.leader()), c.nodes);
          old.kill();
          c.awaitNewMaster(old);
          assertThat(c.outageMillis()).isLessThan(350);
        });
  }

  @Test
  void aNewGroupRecoversTheClusterFromANodesMap() {
    story(
        c -> {
          c.sentinels.forEach(Host::kill);
          c.runFor(500);
          ClusterMap survivor = c.master().view().map();
          c.consensus.wipe();
          c.sentinels.forEach(Host::start);
          c.runFor(3000);
          assertThat(c.consensus.state().map().shards()).isEmpty();
          assertThat(c.outageMillis()).isLessThan(200);

          c.consensus.commit(new Change.Restore(survivor));
          c.awaitHealth();
          assertThat(c.events())
              .contains("+recovered")
              .doesNotContain("+lossy-failover", "+empty-start");
        });
  }

  @Test
  void anIdleClusterSendsFewMessages() {
    story(
        c -> {
          List<Message> sent = new ArrayList<>();
          c.network.wiretap(sent::add);
          c.runFor(10_000);
          assertThat(sent.size() / 10).as("a second, among six processes").isLessThan(210);
          assertThat(sent).noneMatch(Message.MapUpdate.class::isInstance);
        });
  }
}

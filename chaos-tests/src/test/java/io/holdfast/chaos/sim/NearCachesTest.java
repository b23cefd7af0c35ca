package io.holdfast.chaos.sim;

import static org.assertj.core.api.Assertions.assertThat;

import io.holdfast.node.cluster.ClientLease;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Consumer;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Near caches that stall at random, one at each node, while the cluster is struck at random. */
class NearCachesTest {
  @Test
  void noHitIsStaleUnderRandomFaults() {
    playAndCountHits(Long.getLong("sim.seeds", 400), Mayhem::run);
  }

  @Test
  void noHitIsStaleWhileSlotsMove() {
    playAndCountHits(Long.getLong("sim.seeds", 60), Mayhem::runSharded);
  }

  @ParameterizedTest
  @CsvSource({"NEAR_LEASE, false", "NEAR_RECALL, false", "NEAR_HANDOVER, false", "NEAR_MOVE, true"})
  void aSkippedLeaseIsCaught(Sabotage sabotage, boolean sharded) {
    Consumer<Cluster> script = withNearCaches(sharded ? Mayhem::runSharded : Mayhem::run);
    assertThat(
            LongStream.range(0, 2000)
                .anyMatch(
                    seed ->
                        RandomFaultsTest.outcome(seed, sabotage, script)
                            .equals("a near cache missed an acknowledged write")))
        .isTrue();
  }

  @Test
  void aClientThatIsCutOffDelaysWritersOnceAndBriefly() {
    Seeds.story(
        cluster -> {
          NearClient client = new NearClient(cluster.master());
          cluster.await("a hit", client::wouldHit);
          cluster.forgetThePast();
          client.deafen(Timeline.millis(5000));
          cluster.runFor(400);
          assertThat(cluster.outageMillis()).isBetween(100L, 299L);

          cluster.writeShare = 1;
          cluster.awaitWrite();
          cluster.forgetThePast();
          cluster.runFor(3000);
          assertThat(cluster.outageMillis()).isLessThan(50);
        });
  }

  /** A sole master's leases are not bounded by a promise, which its first replica must make up. */
  @Test
  void aNewcomerDoesNotJoinBeforeItsPromiseCoversEarlierLeases() {
    Seeds.play(
        50,
        cluster -> {
          cluster.start(0);
          SimNode master = cluster.master();
          SimNode newcomer = cluster.addNode(Cluster.MAIN, false);
          newcomer.start();
          cluster.time.after(
              cluster.time.between(0, 300), // For a while it renews no promise.
              () -> newcomer.stall(newcomer.control, Timeline.millis(400)));
          cluster.await(
              "the master to wait for it",
              () -> master.frontEnd.servingState().servesUntil() != Long.MAX_VALUE);
          long granted = master.clock();
          cluster.await("it to join", () -> cluster.inSync(newcomer));
          assertThat(master.frontEnd.servingState().servesUntil())
              .isGreaterThanOrEqualTo(granted + ClientLease.LONGEST);
        });
  }

  private static void playAndCountHits(long seeds, Consumer<Cluster> script) {
    LongAdder hits = new LongAdder();
    Seeds.play(
        seeds,
        withNearCaches(script)
            .andThen(cluster -> cluster.nearClients.forEach(client -> hits.add(client.hits()))));
    assertThat(hits.sum()).isPositive();
  }

  private static Consumer<Cluster> withNearCaches(Consumer<Cluster> script) {
    return cluster -> {
      cluster.withNearCaches = true;
      script.accept(cluster);
    };
  }
}

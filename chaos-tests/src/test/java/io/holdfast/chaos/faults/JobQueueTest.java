package io.holdfast.chaos.faults;

import static org.assertj.core.api.Assertions.assertThat;

import io.holdfast.chaos.load.JobQueue;
import io.holdfast.chaos.load.JobQueue.Tally;
import io.holdfast.chaos.rig.Hosts;
import io.holdfast.chaos.rig.ValkeyCluster;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** Twelve busy BLPOP consumers, while the master is killed {@code -Dchaos.kills} times. */
@Timeout(value = 30, unit = TimeUnit.MINUTES)
class JobQueueTest {
  private static final int KILLS = Integer.getInteger("chaos.kills", 3);
  private static final int JOBS_BETWEEN_FAULTS = 2000;

  @Test
  @Tag("slow")
  void aKillLosesNoJobAndAHandoverRepeatsNone() throws Exception {
    try (var bed = Testbed.holdfast(Testbed.newHome(), Hosts.LOOPBACK)) {
      bed.mend();
      try (var queue = new JobQueue(bed.cluster)) {
        queue.awaitDeliveries(JOBS_BETWEEN_FAULTS);
        bed.cluster.handOver();
        bed.mend();
        queue.awaitDeliveries(JOBS_BETWEEN_FAULTS);
        assertThat(queue.finish()).extracting(Tally::lost, Tally::duplicated).containsExactly(0, 0);
      }
      Tally tally = killMasters(bed);
      assertThat(tally.lost()).isZero();
      // Only a reply that has just been sent can be repeated, and each consumer has one at a time.
      assertThat(tally.duplicated()).isLessThanOrEqualTo(KILLS * JobQueue.CONSUMERS);
    }
  }

  @Test
  @Tag("long")
  @Tag("peer")
  void valkeyForComparison() throws Exception {
    try (var bed =
        new Testbed<>(new ValkeyCluster(Testbed.newHome(), Hosts.LOOPBACK), Hosts.LOOPBACK)) {
      bed.mend();
      assertThat(killMasters(bed).delivered()).isGreaterThan(KILLS * JOBS_BETWEEN_FAULTS);
    }
  }

  private static Tally killMasters(Testbed<?> bed) {
    try (var queue = new JobQueue(bed.cluster)) {
      for (int kill = 0; kill < KILLS; kill++) {
        queue.awaitDeliveries(JOBS_BETWEEN_FAULTS);
        bed.kill(queue.master());
        queue.awaitDeliveries(JOBS_BETWEEN_FAULTS / 10);
        bed.mend();
      }
      Tally tally = queue.finish();
      System.out.printf("%s, %d kills: %s%n", bed.cluster.getClass().getSimpleName(), KILLS, tally);
      return tally;
    }
  }
}

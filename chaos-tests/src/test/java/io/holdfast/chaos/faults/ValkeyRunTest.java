package io.holdfast.chaos.faults;

import static org.assertj.core.api.Assertions.assertThat;

import io.holdfast.chaos.load.Verdict;
import io.holdfast.chaos.rig.Sites;
import io.holdfast.chaos.rig.ValkeyCluster;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/**
 * The same clients and faults on a system that is known to lose writes, so the checks must fire.
 */
@Tag("root")
@Tag("peer")
class ValkeyRunTest {
  @Test
  void theChecksSeeWhatOnePartitionDoes() throws Exception {
    assertCaught(run(List.of(Fault.PARTITION), 1));
  }

  @Test
  @Tag("long")
  @Timeout(value = 1, unit = TimeUnit.DAYS)
  void outagesForComparison() throws Exception {
    assertCaught(run(RandomRun.COMPARED, Integer.getInteger("chaos.faults", 16)));
  }

  private static Verdict run(List<Fault> deck, int count) throws Exception {
    Path home = Testbed.newHome();
    var sites = new Sites(home);
    try (var bed = new Testbed<>(new ValkeyCluster(home, sites), sites)) {
      bed.mend();
      bed.startLoad();
      return new RandomRun(bed, 1).strike(deck, count);
    }
  }

  private static void assertCaught(Verdict verdict) {
    assertThat(verdict.violations()).isNotEmpty();
    assertThat(verdict.lostWrites()).isPositive();
    assertThat(verdict.staleReads()).isPositive();
  }
}

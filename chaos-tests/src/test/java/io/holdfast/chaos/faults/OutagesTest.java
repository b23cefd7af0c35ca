package io.holdfast.chaos.faults;

import java.util.EnumSet;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** Random faults on one shard under a light load, as Valkey gets them, for the times. */
@Tag("slow")
class OutagesTest extends Scenario {
  @Test
  void aFewFaultsOfProcesses() throws Exception {
    new RandomRun(bed, 1)
        .strike(List.copyOf(EnumSet.range(Fault.CRASH, Fault.REPLICA_FREEZE)), 4)
        .assertSafe();
  }

  @Test
  @Tag("root")
  @Tag("long")
  @Timeout(value = 1, unit = TimeUnit.DAYS)
  void outagesForComparison() throws Exception {
    new RandomRun(bed, System.currentTimeMillis())
        .strike(
            RandomRun.deckOf(EnumSet.range(Fault.CRASH, Fault.DELAY)),
            Integer.getInteger("chaos.faults", 100))
        .assertSafe();
  }
}

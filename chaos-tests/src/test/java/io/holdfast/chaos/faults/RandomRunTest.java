package io.holdfast.chaos.faults;

import java.util.Collections;
import java.util.EnumSet;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Tag("slow")
class RandomRunTest extends Scenario {
  /** The faults whose outages are compared with Valkey's. */
  static final List<Fault> COMPARED =
      List.of(Fault.CRASH, Fault.FREEZE, Fault.PARTITION, Fault.HANDOVER);

  @Test
  void aFewFaultsOfProcesses() throws Exception {
    new RandomRun(bed, 1)
        .strike(List.copyOf(EnumSet.range(Fault.CRASH, Fault.REPLICA_FREEZE)), 4)
        .assertSafe();
  }

  @Test
  @Tag("root")
  void everyFaultOnce() throws Exception {
    new RandomRun(bed, 1).strike(List.of(Fault.values()), Fault.values().length).assertSafe();
  }

  @Test
  @Tag("root")
  @Tag("long")
  @Timeout(value = 1, unit = TimeUnit.DAYS)
  void aHundredFaults() throws Exception {
    List<Fault> deck =
        Stream.concat(
                Stream.of(Fault.values()),
                Collections.nCopies(3, COMPARED).stream().flatMap(List::stream))
            .toList();
    new RandomRun(bed, System.currentTimeMillis())
        .strike(deck, Integer.getInteger("chaos.faults", 100))
        .assertSafe();
  }
}

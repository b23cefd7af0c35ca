package io.holdfast.chaos.faults;

import static org.assertj.core.api.Assertions.assertThat;

import io.holdfast.protocol.Address;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** Hard times that must cause no failover. */
@Tag("long")
@Timeout(value = 1, unit = TimeUnit.DAYS)
class EnduranceTest extends Scenario {
  private static final Duration SPELL = Duration.ofSeconds(Long.getLong("chaos.seconds", 600));

  @Test
  void saturatedCoresCauseNoFailover() throws Exception {
    int count = Integer.getInteger("chaos.burners", 2 * Runtime.getRuntime().availableProcessors());
    List<Process> burners = new ArrayList<>();
    try {
      while (burners.size() < count) {
        burners.add(burn());
      }
      endure();
    } finally {
      burners.forEach(Process::destroy);
    }
  }

  @Test
  @Tag("root")
  void distantSitesCauseNoFailoverAndSurviveTheLossOfOne() throws Exception {
    bed.sites().slowDown();
    Address master = bed.master();
    long start = System.nanoTime();
    call(master, "SET", "distant", "yes");
    assertThat(Duration.ofNanos(System.nanoTime() - start)).isGreaterThan(Duration.ofMillis(80));
    endure();

    bed.sites().lose(master);

    bed.load().awaitSuccessorTo(master);
    System.out.println(
        "Outage when the site was lost: " + bed.load().takeOutage().toMillis() + " ms");
  }

  @Test
  void aSentinelFrozenForTwoMinutesAccusesNobodyAndStillVotes() throws Exception {
    Address sleeper = cluster.leader();
    bed.freeze(sleeper);
    Thread.sleep(Duration.ofMinutes(2));
    bed.mend();
    Thread.sleep(Duration.ofSeconds(3));
    assertNobodyWasAccused();

    Address master = bed.master();
    bed.kill(
        cluster.sentinels().stream()
            .filter(other -> !other.equals(sleeper))
            .findAny()
            .orElseThrow());
    bed.kill(master);
    bed.load().awaitSuccessorTo(master);
  }

  private void endure() throws InterruptedException {
    Thread.sleep(SPELL);
    bed.load().awaitWrites();
    System.out.println("Longest pause in writes: " + bed.load().takeOutage().toMillis() + " ms");
    assertNobodyWasAccused();
  }

  private static Process burn() throws IOException {
    return new ProcessBuilder("timeout", SPELL.toSeconds() + "s", "sh", "-c", "while :; do :; done")
        .start();
  }
}

package io.holdfast.chaos.faults;

import static java.util.function.Predicate.not;
import static org.assertj.core.api.Assertions.assertThat;

import io.holdfast.chaos.load.ExactCounters;
import io.holdfast.chaos.load.FullCache;
import io.holdfast.chaos.load.Queues;
import io.holdfast.client.ServerConnection;
import java.nio.file.Path;
import java.util.EnumSet;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;
import org.junit.jupiter.api.Timeout;

/** Faults of every kind in a seeded random order, on a {@link WideTestbed}. */
@Tag("slow")
@Tag("root")
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class RandomRunTest {
  private static WideTestbed bed;

  @BeforeAll
  static void start() throws Exception {
    Path home = Testbed.newHome();
    System.out.println("The logs are in " + home);
    bed = WideTestbed.start(home);
  }

  @AfterAll
  static void stop() {
    bed.close();
  }

  @BeforeEach
  void load() {
    bed.startLoad();
  }

  @Test
  @Order(1) // It leaves the cluster whole, which a run that fails does not.
  void theChecksSeeAStolenJobAnExtraIncrementAMissingKeyAndACacheWithoutALease() {
    try (ServerConnection thief = bed.cluster.open(bed.master())) {
      thief.call("BLPOP", Queues.KEYS.getFirst(), 0);
      thief.call("HINCRBY", ExactCounters.LARGE, ExactCounters.FIELD, 1);
      thief.call("DEL", FullCache.FIRST_KEPT);
      bed.nearCaches().readWithoutALease(thief);
    }

    assertThat(bed.finishLoad().findings())
        .hasSize(4)
        .allSatisfy(finding -> assertThat(finding.faults()).hasSize(1));
  }

  @Test
  @Timeout(value = 20, unit = TimeUnit.MINUTES)
  void everyFaultOnceButTheBlackouts() throws Exception {
    List<Fault> deck = Stream.of(Fault.values()).filter(not(Fault.BLACKOUTS::contains)).toList();
    run(1, deck, deck.size());
  }

  @Test
  @Tag("long")
  @Timeout(value = 1, unit = TimeUnit.DAYS)
  void aHundredFaults() throws Exception {
    String chosen = System.getProperty("chaos.deck");
    List<Fault> deck =
        chosen == null
            ? RandomRun.deckOf(EnumSet.allOf(Fault.class))
            : Stream.of(chosen.split(",", -1)).map(Fault::valueOf).toList();
    run(System.currentTimeMillis(), deck, Integer.getInteger("chaos.faults", 100));
  }

  private static void run(long seed, List<Fault> deck, int faults) throws Exception {
    new RandomRun(bed, seed).strike(deck, faults).assertSafe();
    bed.cluster.awaitWhole();
    bed.cluster.run("verify").success();
  }
}

package io.holdfast.chaos.faults;

import io.holdfast.chaos.load.Verdict;
import io.holdfast.chaos.load.Workload;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;

/**
 * Strikes a shard under load with one fault after another, and times the outages. The seed fixes
 * the faults, their victims and the pauses between them, but not how the processes interleave.
 */
final class RandomRun {
  /** The faults whose outages are compared with Valkey's. */
  static final List<Fault> COMPARED =
      List.of(Fault.CRASH, Fault.FREEZE, Fault.PARTITION, Fault.HANDOVER);

  private static final int LONGEST_PAUSE_MILLIS = 200;

  private final Testbed<?> bed;
  private final long seed;
  private final Map<Fault, List<Duration>> outages = new EnumMap<>(Fault.class);

  RandomRun(Testbed<?> bed, long defaultSeed) {
    this.bed = bed;
    this.seed = Long.getLong("chaos.seed", defaultSeed);
  }

  /** A deck of these faults, with four of each that is compared. */
  static List<Fault> deckOf(Set<Fault> faults) {
    List<Fault> deck = new ArrayList<>(faults);
    Collections.nCopies(3, COMPARED).forEach(deck::addAll);
    return deck;
  }

  /** Deals from the deck, shuffled afresh for each round, so that every fault gets its share. */
  Verdict strike(List<Fault> deck, int count) throws Exception {
    System.out.println("Seed " + seed);
    var random = new Random(seed);
    List<Fault> hand = new ArrayList<>();
    for (int number = 1; number <= count; number++) {
      if (hand.isEmpty()) {
        hand.addAll(deck);
        Collections.shuffle(hand, random);
      }
      strike(number, hand.removeLast(), random);
    }
    Verdict verdict = bed.finishLoad();
    System.out.printf("%s%nSeed %d, %d faults, %s%n", table(), seed, count, verdict);
    return verdict;
  }

  private void strike(int number, Fault fault, Random random) throws Exception {
    // Or every fault would fall at the same point between two heartbeats.
    Thread.sleep(random.nextInt(LONGEST_PAUSE_MILLIS));
    System.out.printf("%tT fault %d, %s: ", System.currentTimeMillis(), number, fault);
    Workload load = bed.load();
    load.takeOutage();
    fault.strike(bed, random);
    Duration outage = load.takeOutage();
    bed.mend();
    if (!load.equals(bed.load())) {
      return; // The fault fell between two loads, so nobody has timed it.
    }
    outages.computeIfAbsent(fault, _ -> new ArrayList<>()).add(outage);
    bed.load().awaitWrites();
    System.out.printf(
        "writes stopped for %d ms, and for %d ms as it was mended%n",
        outage.toMillis(), bed.load().takeOutage().toMillis());
  }

  private String table() {
    var table = new StringBuilder("| Fault | Count | Median, ms | p99, ms |\n|---|---|---|---|\n");
    outages.forEach(
        (fault, times) ->
            table.append(
                "| %s | %d | %d | %d |%n"
                    .formatted(fault, times.size(), percentile(times, 50), percentile(times, 99))));
    return table.toString();
  }

  /** By nearest rank, so the p99 of fewer than 100 is their maximum. */
  private static long percentile(List<Duration> times, int percent) {
    return times.stream()
        .sorted()
        .toList()
        .get(Math.ceilDiv(times.size() * percent, 100) - 1)
        .toMillis();
  }
}

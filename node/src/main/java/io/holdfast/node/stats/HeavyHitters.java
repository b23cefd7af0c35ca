package io.holdfast.node.stats;

import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * The heaviest items of a weighted stream, in bounded memory. Not safe for several threads.
 *
 * <p>This is Space-Saving (Metwally, Agrawal and El Abbadi, 2005), but it evicts half of the table
 * at once, so that an addition takes amortised constant time without a heap. A newcomer is ranked
 * as if it had the most that an evicted item can have had. So an item is never lost if it has more
 * than 2 / capacity of the whole weight. What is reported is only the weight that was seen.
 */
final class HeavyHitters<T> {
  /** An item's weight since it entered the table. */
  record Hit<T>(T item, long weight) {}

  private static final class Tally {
    final long unseen;
    long weight;
    long evidence;

    Tally(long unseen) {
      this.unseen = unseen;
    }

    long most() {
      return unseen + weight;
    }
  }

  private final int capacity;
  private final Map<T, Tally> tallies = new HashMap<>();
  private long heaviestEvicted;

  HeavyHitters(int capacity) {
    this.capacity = capacity;
  }

  /** Evidence adds up as weight does, and says how far the weight can be trusted. */
  void add(T item, long weight, long evidence) {
    Tally tally = tallies.get(item);
    if (tally == null) {
      if (tallies.size() == capacity) {
        evictLighterHalf();
      }
      tally = new Tally(heaviestEvicted);
      tallies.put(item, tally);
    }
    tally.weight += weight;
    tally.evidence += evidence;
  }

  long weightOf(T item, int leastEvidence) {
    Tally tally = tallies.get(item);
    return tally == null || tally.evidence < leastEvidence ? 0 : tally.weight;
  }

  /** Makes the past count for half as much. */
  void decay() {
    Map<T, Tally> past = Map.copyOf(tallies);
    tallies.clear();
    heaviestEvicted = 0;
    past.forEach(
        (item, tally) -> {
          if (tally.weight > 1) {
            add(item, tally.weight / 2, tally.evidence);
          }
        });
  }

  List<Hit<T>> heaviestFirst(int leastEvidence) {
    return tallies.entrySet().stream()
        .filter(each -> each.getValue().evidence >= leastEvidence)
        .map(each -> new Hit<>(each.getKey(), each.getValue().weight))
        .sorted(Comparator.<Hit<T>>comparingLong(Hit::weight).reversed())
        .toList();
  }

  int size() {
    return tallies.size();
  }

  private void evictLighterHalf() {
    long median = tallies.values().stream().mapToLong(Tally::most).sorted().toArray()[capacity / 2];
    heaviestEvicted = median;
    tallies.values().removeIf(tally -> tally.most() <= median);
  }
}

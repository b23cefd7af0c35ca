package io.holdfast.spring;

import java.util.concurrent.atomic.LongAdder;

/** What this process has done with one cache. */
final class CacheCounts {
  private final LongAdder hits = new LongAdder();
  private final LongAdder misses = new LongAdder();
  private final LongAdder puts = new LongAdder();
  private final LongAdder removals = new LongAdder();

  /** A caller that waited for another's load has a hit: its method did not run. */
  void recordGet(boolean hit) {
    (hit ? hits : misses).increment();
  }

  void recordPut() {
    puts.increment();
  }

  void recordRemoval() {
    removals.increment();
  }

  long hits() {
    return hits.sum();
  }

  long misses() {
    return misses.sum();
  }

  long puts() {
    return puts.sum();
  }

  long removals() {
    return removals.sum();
  }
}

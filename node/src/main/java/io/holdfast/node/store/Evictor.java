package io.holdfast.node.store;

import io.holdfast.node.memory.Span;
import io.holdfast.node.memory.SpanDeadlines;
import java.util.SplittableRandom;

/**
 * Chooses what to evict: the least valuable item of a small sample.
 *
 * <p>The sample is the next bucket of the index, which holds items of every size, so one policy
 * rules all size classes. LRU is segmented by hits: an item that has been read may grow several
 * times older than one that never was, so a scan does not flush the cache.
 */
final class Evictor {
  private static final int SAMPLE = 8;

  /** By hits, how much older than a never-read item an equally valuable one is. */
  private static final int[] LRU_WEIGHTS = {1, 3, 4, 6};

  private final Keyspace keyspace;
  private final SplittableRandom random = new SplittableRandom();
  private final Items sample = new Items();

  Evictor(Keyspace keyspace) {
    this.keyspace = keyspace;
  }

  /** Returns an item that no open entry refers to, or 0 if the policy allows none. */
  long choose(Partition partition, EvictionPolicy policy) {
    for (int tries = keyspace.openEntries() + 1; tries > 0; tries--) {
      sample.clear();
      switch (policy) {
        case ALLKEYS_LRU, ALLKEYS_LFU, ALLKEYS_RANDOM -> sampleIndex(partition);
        case VOLATILE_LRU, VOLATILE_LFU, VOLATILE_RANDOM -> sampleExpiring(partition, false);
        case VOLATILE_TTL -> sampleExpiring(partition, true);
        case NOEVICTION -> {}
      }
      long victim = worstOfSample(partition, policy);
      if (victim != 0 || sample.size() == 0) {
        return victim;
      }
    }
    return 0;
  }

  private long worstOfSample(Partition partition, EvictionPolicy policy) {
    sample.prefetch();
    long worst = 0;
    long worstScore = Long.MIN_VALUE;
    for (int i = 0; i < sample.size(); i++) {
      long item = sample.get(i);
      long score = score(partition, item, policy);
      if (score > worstScore && !keyspace.isOpen(item)) {
        worst = item;
        worstScore = score;
      }
    }
    return worst;
  }

  /** The highest goes first. */
  private long score(Partition partition, long item, EvictionPolicy policy) {
    long age = partition.recency.age(item);
    return switch (policy) {
      case ALLKEYS_LRU, VOLATILE_LRU -> (age + 1) * 12 / LRU_WEIGHTS[Item.hits(item)];
      case ALLKEYS_LFU, VOLATILE_LFU -> ((age + 1) * 64) >> (2 * Item.hits(item));
      case VOLATILE_TTL -> -Item.expiry(item);
      case ALLKEYS_RANDOM, VOLATILE_RANDOM, NOEVICTION -> random.nextInt();
    };
  }

  /** Takes the buckets of all databases in turn, as if they were one table. */
  private void sampleIndex(Partition partition) {
    long buckets = 0;
    for (Index index : partition.indexes) {
      buckets += index.buckets();
    }
    for (long left = buckets; left > 0 && sample.size() < SAMPLE; left--) {
      partition.hand = partition.hand + 1 < buckets ? partition.hand + 1 : 0;
      long position = partition.hand;
      int db = 0;
      while (position >= partition.indexes[db].buckets()) {
        position -= partition.indexes[db++].buckets();
      }
      partition.indexes[db].collect((int) position, sample);
    }
  }

  /** Keys that expire may be few among many, so these come from the spans known to hold some. */
  private void sampleExpiring(Partition partition, boolean soonest) {
    SpanDeadlines deadlines = partition.slabs.deadlines();
    for (int spans = 0; deadlines.size() > 0 && (spans < 2 || sample.size() == 0); spans++) {
      Span span = deadlines.get(soonest ? 0 : random.nextInt(deadlines.size()));
      long deadline = Long.MAX_VALUE;
      for (long chunk = span.firstChunk(); chunk != 0; chunk = span.nextChunk(chunk)) {
        if (Item.isItem(chunk) && Item.has(chunk, Item.EXPIRES)) {
          sample.add(chunk);
          deadline = Math.min(deadline, Math.min(Item.expiry(chunk), Long.MAX_VALUE - 1));
        }
      }
      deadlines.set(span, deadline);
    }
  }
}

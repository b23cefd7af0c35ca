package io.holdfast.node.store;

import io.holdfast.node.memory.Span;
import io.holdfast.node.memory.SpanDeadlines;
import java.util.Arrays;
import java.util.SplittableRandom;

/**
 * Some items of one partition, and the few least valuable among them. It is good for as long as the
 * partition stays locked and unchanged.
 *
 * <p>The sample is the next buckets of the index, which hold items of every size, so one policy
 * rules all size classes. What an item is worth is for {@link HitDensity} to say.
 */
final class Sample {
  static final int SIZE = 88;

  private static final int VICTIMS = 8;

  /** Victims stop at this many bytes: large items go one at a time. */
  private static final int ENOUGH_BYTES = 4 << 10;

  /** One key in this many is kept for a cache-full at least, to learn what that would earn. */
  private static final int EXPLORERS = 64;

  /** How many items that may not go are passed over, besides the open ones, before giving up. */
  private static final int MOST_SPARED = 1024;

  /** A victim that a snapshot still needs is saved at once. Past this size that stalls everyone. */
  private static final long MOST_SAVED_AT_ONCE = 8 << 20;

  /** The worth of a larger one. */
  static final double LAST_RESORT = Double.MAX_VALUE;

  private final Keyspace keyspace;
  private final SplittableRandom random = new SplittableRandom();
  private final Items sample = new Items();

  /** The worst so far, worst first. */
  private final long[] worst = new long[VICTIMS];

  private final double[] worths = new double[VICTIMS];

  Sample(Keyspace keyspace) {
    this.keyspace = keyspace;
  }

  /** Takes a new sample. Returns whether it has an item that may be evicted. */
  boolean draw(Partition partition, EvictionPolicy policy) {
    Arrays.fill(worst, 0);
    Arrays.fill(worths, Double.POSITIVE_INFINITY);
    long left = Math.min(partition.evictable(policy), keyspace.openEntries() + MOST_SPARED);
    if (left > 0 && !policy.evictsAnyKey()) {
      sampleExpiring(partition, policy == EvictionPolicy.VOLATILE_TTL);
      rank(partition, policy);
    }
    SpanDeadlines deadlines = partition.slabs.deadlines();
    for (int next = 0; worst[0] == 0 && left > 0; left -= sample.size()) {
      sample.clear();
      if (policy.evictsAnyKey()) {
        sampleIndex(partition);
      } else if (next < deadlines.size()) {
        addExpiring(deadlines.get(next++)); // All of the first sample was spared: try every span.
      } else {
        break;
      }
      rank(partition, policy);
    }
    return worst[0] != 0;
  }

  int size() {
    return sample.size();
  }

  /** What the least valuable item is worth, on a scale that all partitions share. */
  double leastWorth() {
    return worths[0];
  }

  private void rank(Partition partition, EvictionPolicy policy) {
    sample.prefetch();
    for (int i = 0; i < sample.size(); i++) {
      long item = sample.get(i);
      double worth = worth(partition, item, policy);
      if (worth < worths[VICTIMS - 1]
          && keyspace.store.hasSnapshots()
          && partition.recency.size(item) > MOST_SAVED_AT_ONCE
          && Snapshot.defers(partition, item)) {
        worth = LAST_RESORT;
      }
      if (worth < worths[VICTIMS - 1]
          && !keyspace.isOpen(item)
          && !isRanked(item)
          && !keyspace.store.movingKeys.pins(item)) {
        int rank = VICTIMS - 1;
        for (; rank > 0 && worths[rank - 1] > worth; rank--) {
          worst[rank] = worst[rank - 1];
          worths[rank] = worths[rank - 1];
        }
        worst[rank] = item;
        worths[rank] = worth;
      }
    }
  }

  /** A span may have been sampled twice. */
  private boolean isRanked(long item) {
    for (long ranked : worst) {
      if (ranked == item) {
        return true;
      }
    }
    return false;
  }

  /** Lists one item or more, none of which an open entry refers to. */
  void pick(Partition partition, EvictionPolicy policy, Items victims) {
    victims.clear();
    int wanted = Math.clamp(sample.size() * VICTIMS / SIZE, 1, VICTIMS);
    long bytes = 0;
    for (int i = 0; i < VICTIMS && worst[i] != 0 && victims.size() < wanted; i++) {
      if (bytes < ENOUGH_BYTES
          && worths[i] < LAST_RESORT
          && !isExplorer(partition, worst[i], policy)) {
        victims.add(worst[i]);
        bytes += partition.recency.size(worst[i]);
      }
    }
    if (victims.size() == 0) {
      victims.add(worst[0]);
    }
  }

  private double worth(Partition partition, long item, EvictionPolicy policy) {
    int age = partition.recency.age(item);
    return switch (policy) {
      // Of two items of one kind, the older goes.
      case ALLKEYS_LRU, VOLATILE_LRU -> partition.recency.appraise(item, age) * (1 - age * 1e-6);
      case ALLKEYS_LFU, VOLATILE_LFU -> (1 << (2 * Item.hits(item))) / (age + 1.0);
      case VOLATILE_TTL -> (double) Item.expiry(item);
      case ALLKEYS_RANDOM, VOLATILE_RANDOM, NOEVICTION -> random.nextDouble();
    };
  }

  private static boolean isExplorer(Partition partition, long item, EvictionPolicy policy) {
    return (policy == EvictionPolicy.ALLKEYS_LRU || policy == EvictionPolicy.VOLATILE_LRU)
        && partition.recency.age(item) < Epochs.PER_FILL
        && (Item.hash(item) >>> 48) % EXPLORERS == 0;
  }

  /** Takes the buckets of all databases in turn, as if they were one table. */
  private void sampleIndex(Partition partition) {
    long buckets = 0;
    for (Index index : partition.indexes) {
      buckets += index.buckets();
    }
    for (long left = buckets; left > 0 && sample.size() < SIZE; left--) {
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
    sample.clear();
    SpanDeadlines deadlines = partition.slabs.deadlines();
    for (int spans = 0; deadlines.size() > 0 && (spans < 2 || sample.size() == 0); spans++) {
      long span = deadlines.get(soonest ? 0 : random.nextInt(deadlines.size()));
      deadlines.set(span, addExpiring(span));
    }
  }

  /** Returns the span's true deadline. */
  private long addExpiring(long span) {
    long deadline = Long.MAX_VALUE;
    for (long chunk = Span.firstChunk(span); chunk != 0; chunk = Span.nextChunk(span, chunk)) {
      if (Item.isItem(chunk) && Item.has(chunk, Item.EXPIRES)) {
        sample.add(chunk);
        deadline = Math.min(deadline, Math.min(Item.expiry(chunk), Long.MAX_VALUE - 1));
      }
    }
    return deadline;
  }
}

package io.holdfast.node.store;

import java.util.ArrayList;
import java.util.List;

/**
 * Learns what items are worth keeping: how many hits a byte of each kind has lately earned. The
 * idea is LHD's (Beckmann, Chen and Cidon, NSDI 2018).
 *
 * <p>A kind is a size (to a power of two), a count of hits and an age. Hits are counted as they
 * happen, and the bytes that each kind holds are estimated from eviction's own samples. Where
 * popular keys stay popular, this comes to protect them, as a segmented LRU would; where only the
 * latest keys matter, it comes down to LRU; and when the workload changes it forgets within a small
 * part of a cache-full. Where it has seen little, it leans on a prior that is segmented LRU.
 *
 * <p>There is one for the store. Each partition keeps {@link Counts} of its own, and they are added
 * up, without the partitions' locks, as each epoch ends.
 */
final class HitDensity {
  /** The first age, in epochs, of each band. */
  private static final int[] BANDS = {0, 1, 2, 4, 6, 9, 13, 18, 24, 32, 44, 64, 96, 144};

  private static final int AGES = BANDS.length;
  private static final int SMALLEST_SHIFT = 4;
  private static final int SIZES = 16;
  private static final int LADDERS = SIZES * (Item.MOST_HITS + 1);
  private static final byte[] BAND_OF_AGE = bandOfEachAge();

  /** By hits, how much older than a never-read item an equally valuable one is presumed to be. */
  private static final float[] PRIOR_WEIGHTS = {1, 2, 3, 4};

  /** The prior counts for this many sampled items of each kind. */
  private static final float PRIOR_ITEMS = 16f;

  private static final float FASTEST_DECAY = 0.8f;

  /** With few, large items, the memory reaches further back, to about this many samples. */
  private static final float FEWEST_SAMPLES = 4000f;

  /** Running totals with one writer. They may wrap, since only their growth is used. */
  static final class Counts {
    private final int[] hits = new int[LADDERS * AGES];
    private final long[] bytes = new long[LADDERS * AGES];
    private int samples;

    void hit(int kind) {
      hits[kind]++;
    }

    /** Notes an item that was picked at random. */
    void sample(int kind, long size) {
      samples++;
      bytes[kind] += size;
    }

    private void add(Counts other) {
      samples += other.samples;
      for (int kind = 0; kind < hits.length; kind++) {
        hits[kind] += other.hits[kind];
        bytes[kind] += other.bytes[kind];
      }
    }
  }

  private final float[] hits = new float[LADDERS * AGES];
  private final float[] bytes = new float[LADDERS * AGES];
  private final float[] worth = new float[LADDERS * AGES];
  private final float[] density = new float[AGES];
  private final List<Counts> sources = new ArrayList<>();
  private Counts learnt = new Counts();

  HitDensity() {
    learn(learnt);
  }

  static int kind(long size, int hits, int age) {
    int magnitude = Long.SIZE - 1 - Long.numberOfLeadingZeros(size) - SMALLEST_SHIFT;
    return (Math.clamp(magnitude, 0, SIZES - 1) * (Item.MOST_HITS + 1) + hits) * AGES
        + BAND_OF_AGE[age];
  }

  synchronized Counts newCounts() {
    sources.add(new Counts());
    return sources.getLast();
  }

  /** For each byte. While an epoch is ending, this may be its figure or the one before. */
  float worth(int kind) {
    return worth[kind];
  }

  /** Ends an epoch. */
  synchronized void learn() {
    if (!sources.isEmpty()) {
      Counts total = new Counts();
      sources.forEach(total::add);
      learn(total);
    }
  }

  private void learn(Counts total) {
    float allHits = 1e-3f;
    float allBytes = 1;
    for (int kind = 0; kind < hits.length; kind++) {
      hits[kind] += (float) (total.hits[kind] - learnt.hits[kind]);
      bytes[kind] += (float) (total.bytes[kind] - learnt.bytes[kind]);
      allHits += hits[kind];
      allBytes += bytes[kind];
    }
    for (int ladder = 0; ladder < LADDERS; ladder++) {
      appraise(ladder, allHits / allBytes);
    }
    float decay = Math.max(FASTEST_DECAY, 1 - (total.samples - learnt.samples) / FEWEST_SAMPLES);
    learnt = total;
    for (int kind = 0; kind < hits.length; kind++) {
      hits[kind] *= decay;
      bytes[kind] *= decay;
    }
  }

  /**
   * Values each age of one size and count of hits. An item is worth the best average that it can
   * reach by being kept, so one that is read only after a delay is not thrown out before then.
   */
  private void appraise(int ladder, float average) {
    float priorBytes = PRIOR_ITEMS * (1 << (ladder / (Item.MOST_HITS + 1) + SMALLEST_SHIFT));
    float priorWeight = PRIOR_WEIGHTS[ladder % (Item.MOST_HITS + 1)];
    for (int band = 0; band < AGES; band++) {
      int kind = ladder * AGES + band;
      float prior = average * priorWeight / (BANDS[band] + 1);
      density[band] = (hits[kind] + prior * priorBytes) / (bytes[kind] + priorBytes);
    }
    for (int band = 0; band < AGES; band++) {
      float best = 0;
      float earned = 0;
      float time = 0;
      for (int until = band; until < AGES; until++) {
        int width = (until + 1 < AGES ? BANDS[until + 1] : Epochs.COUNT) - BANDS[until];
        earned += density[until] * width;
        time += width;
        best = Math.max(best, earned / time);
      }
      worth[ladder * AGES + band] = best;
    }
  }

  private static byte[] bandOfEachAge() {
    byte[] bands = new byte[Epochs.COUNT];
    for (int age = 1; age < bands.length; age++) {
      int before = bands[age - 1];
      bands[age] = (byte) (before + 1 < AGES && BANDS[before + 1] == age ? before + 1 : before);
    }
    return bands;
  }
}

package io.holdfast.node.store;

import io.holdfast.node.memory.BlockHeap;
import io.holdfast.node.memory.Blocks;
import org.jspecify.annotations.Nullable;

/**
 * How lately and how often each item of a partition was used, in ten bits of its header. A hit
 * stores those bits and relinks nothing.
 *
 * <p>Time is counted in epochs of new data, 32 to a cache-full, because what an item's age costs is
 * the room it took from others.
 */
final class Recency {
  static final int EPOCHS = 256;
  static final int EPOCHS_PER_FILL = 32;

  /** Eviction holds the items it looks at to this age, so that their stamps do not wrap. */
  private static final int OLDEST = 192;

  private final BlockHeap heap;
  private final Blocks blocks = new Blocks();
  private final long[] endedAt = new long[EPOCHS];
  private int epoch;
  private long bytesThisEpoch;

  /** Null until the first eviction, so that a cache with room spends nothing on it. */
  private @Nullable HitDensity density;

  Recency(BlockHeap heap) {
    this.heap = heap;
  }

  /** Returns the use bits of a new item, in a partition whose share of memory is given. */
  int admit(long bytes, boolean isBack, long share, long now) {
    bytesThisEpoch += bytes;
    if (bytesThisEpoch > share / EPOCHS_PER_FILL) {
      bytesThisEpoch = 0;
      endedAt[epoch] = now;
      epoch = (epoch + 1) % EPOCHS;
      if (density != null) {
        density.learn();
      }
    }
    return Item.use(isBack ? 1 : 0, epoch);
  }

  void hit(long item) {
    int hits = Item.hits(item);
    if (density != null) {
      density.hit(HitDensity.kind(size(item), hits, age(item)));
    }
    int use = Item.use(Math.min(hits + 1, Item.MOST_HITS), epoch);
    if (use != Item.use(item)) {
      Item.setUse(item, use);
    }
  }

  /** What an item that eviction has picked at random is worth, for each byte it takes. */
  float appraise(long item, int age) {
    if (density == null) {
      density = new HitDensity();
    }
    long size = size(item);
    return density.sample(HitDensity.kind(size, Item.hits(item), age), size);
  }

  /** Epochs since the item was last used. */
  int age(long item) {
    int age = (epoch - Item.stamp(item)) & (EPOCHS - 1);
    if (age > OLDEST) {
      Item.setUse(item, Item.use(Item.hits(item), epoch - OLDEST));
    }
    return age;
  }

  /** The item has been idle for at least this long. */
  long idleMillis(long item, long now) {
    long since = endedAt[Item.stamp(item)];
    return Item.stamp(item) == epoch || since == 0 ? 0 : Math.max(0, now - since);
  }

  /** All that an item takes, near enough. */
  long size(long item) {
    boolean external = Item.has(item, Item.EXTERNAL);
    return Item.size(item) + (external ? blocks.at(heap, Item.blocksNumber(item)).bytes() : 0);
  }
}

package io.holdfast.node.store;

import io.holdfast.node.memory.BlockHeap;
import io.holdfast.node.memory.Blocks;
import org.jspecify.annotations.Nullable;

/**
 * How lately and how often each item of a partition was used, in ten bits of its header. A hit
 * stores those bits and relinks nothing.
 */
final class Recency {
  /** Eviction holds the items it looks at to this age, so that their stamps do not wrap. */
  private static final int OLDEST = 192;

  private final BlockHeap heap;
  private final Blocks blocks = new Blocks();
  private final Epochs epochs;
  private long newBytes;

  /** Null until the first eviction, so that a cache with room spends nothing on it. */
  private HitDensity.@Nullable Counts counts;

  Recency(BlockHeap heap, Epochs epochs) {
    this.heap = heap;
    this.epochs = epochs;
  }

  /** Returns the use bits of a new item, in a store of the given limit. */
  int admit(long bytes, boolean isBack, long limit, long now) {
    newBytes += bytes;
    if (newBytes > epochs.batchBytes(limit)) {
      epochs.advance(newBytes, limit, now);
      newBytes = 0;
    }
    return Item.use(isBack ? 1 : 0, epochs.current());
  }

  void hit(long item) {
    int hits = Item.hits(item);
    if (counts != null) {
      counts.hit(HitDensity.kind(size(item), hits, age(item)));
    }
    int use = Item.use(Math.min(hits + 1, Item.MOST_HITS), epochs.current());
    if (use != Item.use(item)) {
      Item.setUse(item, use);
    }
  }

  /** What an item that eviction has picked at random is worth, for each byte it takes. */
  float appraise(long item, int age) {
    if (counts == null) {
      counts = epochs.density.newCounts();
    }
    long size = size(item);
    int kind = HitDensity.kind(size, Item.hits(item), age);
    counts.sample(kind, size);
    return epochs.density.worth(kind);
  }

  /** Epochs since the item was last used. */
  int age(long item) {
    int epoch = epochs.current();
    int age = (epoch - Item.stamp(item)) & (Epochs.COUNT - 1);
    if (age > OLDEST) {
      Item.setUse(item, Item.use(Item.hits(item), epoch - OLDEST));
    }
    return age;
  }

  /** The item has been idle for at least this long. */
  long idleMillis(long item, long now) {
    int stamp = Item.stamp(item);
    long since = stamp == epochs.current() ? 0 : epochs.endedAt(stamp);
    return since == 0 ? 0 : Math.max(0, now - since);
  }

  /** Makes an item as old as it can be while {@link #idleMillis} stays a lower bound on this. */
  void setIdleMillis(long item, long idle, long now) {
    int stamp = epochs.current();
    for (int age = 0; age < OLDEST; age++) {
      int earlier = (stamp - 1) & (Epochs.COUNT - 1);
      if (epochs.endedAt(earlier) == 0 || now - epochs.endedAt(earlier) > idle) {
        break;
      }
      stamp = earlier;
    }
    Item.setUse(item, Item.use(Item.hits(item), stamp));
  }

  /** All that an item takes, near enough. */
  long size(long item) {
    boolean external = Item.has(item, Item.EXTERNAL);
    return Item.size(item) + (external ? blocks.at(heap, Item.blocksNumber(item)).bytes() : 0);
  }
}

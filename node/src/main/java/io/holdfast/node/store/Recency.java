package io.holdfast.node.store;

/**
 * How lately and how often each item of a partition was used, in ten bits of its header. A hit
 * stores those bits and relinks nothing.
 *
 * <p>Time is counted in epochs of new data, 32 to a cache-full, because what an item's age costs is
 * the room it took from others.
 */
final class Recency {
  private static final int EPOCHS_PER_FILL = 32;
  private static final int EPOCHS = 256;

  /** Eviction holds the items it looks at to this age, so that their stamps do not wrap. */
  private static final int OLDEST = 192;

  private final long[] endedAt = new long[EPOCHS];
  private int epoch;
  private long bytesThisEpoch;

  /** Returns the use bits of a new item, in a partition whose share of memory is given. */
  int admit(long bytes, long share, long now) {
    bytesThisEpoch += bytes;
    if (bytesThisEpoch > share / EPOCHS_PER_FILL) {
      bytesThisEpoch = 0;
      endedAt[epoch] = now;
      epoch = (epoch + 1) % EPOCHS;
    }
    return Item.use(0, epoch);
  }

  void hit(long item) {
    int use = Item.use(Math.min(Item.hits(item) + 1, Item.MOST_HITS), epoch);
    if (use != Item.use(item)) {
      Item.setUse(item, use);
    }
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
}

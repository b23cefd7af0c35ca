package io.holdfast.node.store;

import io.holdfast.node.store.Keyspace.Loss;
import io.holdfast.node.store.Reclaimer.Room;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Chooses the partition to evict from, so that many partitions choose as well as one would.
 *
 * <p>Keys are spread by hash, so a full {@link Sample} of one partition is as good as a sample of
 * the store, and one step nearly always stays where it starts. It looks further while it has seen
 * less than a full sample, as when values are large or few keys expire, or while the best victim is
 * worth far more than recent ones were. Other partitions' locks are only tried, never waited for.
 */
final class Evictor {
  /** A victim worth this many times the going rate is suspect. */
  private static final int DEAR = 2;

  /** After this many items, even a suspect victim is taken. */
  private static final int MOST_SEEN = 3 * Sample.SIZE;

  private final Keyspace keyspace;
  private final Store store;
  private final Locks locks;
  private final Predicate<Partition> freeWithoutLoss;
  private final Items victims = new Items();
  private Sample best;
  private Sample spare;
  private int nextPeer;

  /** A moving average of what victims were worth. */
  private double goingRate;

  /** {@code freeWithoutLoss} is tried on each partition before it is sampled. */
  Evictor(Keyspace keyspace, Locks locks, Predicate<Partition> freeWithoutLoss) {
    this.keyspace = keyspace;
    this.store = keyspace.store;
    this.locks = locks;
    this.freeWithoutLoss = freeWithoutLoss;
    this.best = new Sample(keyspace);
    this.spare = new Sample(keyspace);
  }

  /**
   * Frees a little memory somewhere.
   *
   * @param home a partition that the caller holds
   * @param spread whether the need is for whole pages, which any partition can give
   */
  Room step(Partition home, boolean spread) {
    EvictionPolicy policy = keyspace.removesKeys() ? store.policy() : EvictionPolicy.NOEVICTION;
    Partition first = startingPoint(home, spread, policy);
    Partition chosen = null;
    boolean contended = false;
    long seen = 0;
    long unseen = 0;
    try {
      for (int i = -1; i < store.partitions.length; i++) {
        Partition partition = i < 0 ? first : peer(nextPeer + i);
        if (i >= 0 && partition.equals(first)) {
          continue;
        }
        if (!locks.holds(partition.number) && !partition.lock.tryLock()) {
          contended = true;
          unseen += partition.evictable(policy);
          continue;
        }
        Partition loser = partition;
        try {
          if (freeWithoutLoss.test(partition)) {
            return Room.MADE;
          }
          if (spare.draw(partition, policy)) {
            seen += spare.size();
            if (chosen == null || spare.leastWorth() < best.leastWorth()) {
              swapSamples();
              loser = chosen;
              chosen = partition;
            }
          }
        } finally {
          giveBack(loser);
        }
        if (seen >= (isDear(policy) ? MOST_SEEN : Sample.SIZE)) {
          break;
        }
      }
      // A few keys are no basis for a choice while most of the others are out of sight.
      if (chosen == null || seen < Math.min(Sample.SIZE, unseen)) {
        return contended ? Room.CONTENDED : Room.FULL;
      }
      evict(chosen, policy);
      return Room.MADE;
    } finally {
      giveBack(chosen);
    }
  }

  /** Home, where the freed chunks are of most use, unless another has a better claim. */
  private Partition startingPoint(Partition home, boolean spread, EvictionPolicy policy) {
    if (store.partitions.length == 1) {
      return home;
    }
    Partition peer = peer(nextPeer);
    if (keyspace.removesKeys() && peer.hasGarbage(keyspace.removesExpired() ? keyspace.now() : 0)) {
      return peer; // It keeps its turn until the garbage has gone.
    }
    nextPeer++;
    long share = home.evictable(policy);
    Partition start = spread || peer.evictable(policy) > share + share / 16 + 8 ? peer : home;
    return policy == EvictionPolicy.VOLATILE_TTL ? soonestOr(start) : start;
  }

  /** The partition whose keys expire first, if that is clearly before those of this one. */
  private Partition soonestOr(Partition usual) {
    Partition soonest = usual;
    long deadline = usual.slabs.deadlines().soonest();
    deadline -= Math.max(0, deadline - keyspace.now()) / 64;
    for (Partition partition : store.partitions) {
      long its = partition.slabs.deadlines().soonest();
      if (its < deadline) {
        soonest = partition;
        deadline = its;
      }
    }
    return soonest;
  }

  private boolean isDear(EvictionPolicy policy) {
    return policy.weighsUse() && best.leastWorth() > DEAR * goingRate;
  }

  private void evict(Partition partition, EvictionPolicy policy) {
    if (policy.weighsUse() && best.leastWorth() < Sample.LAST_RESORT) {
      goingRate += (best.leastWorth() - goingRate) / 16;
    }
    best.pick(partition, policy, victims);
    victims.prefetchValues(); // Their keys are read now, and new items will soon fill their chunks.
    for (int i = 0; i < victims.size(); i++) {
      long item = victims.get(i);
      long hash = Item.hash(item);
      partition.ghosts.add(hash);
      keyspace.lose(partition, partition.indexOf(hash, item), hash, item, Loss.EVICTED);
    }
    partition.ghosts.fit(partition.size());
  }

  private void swapSamples() {
    Sample worse = best;
    best = spare;
    spare = worse;
  }

  private Partition peer(int number) {
    return store.partitions[number & (store.partitions.length - 1)];
  }

  private void giveBack(@Nullable Partition partition) {
    if (partition != null && !locks.holds(partition.number)) {
      partition.lock.unlock();
    }
  }
}

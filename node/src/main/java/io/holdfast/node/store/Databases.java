package io.holdfast.node.store;

import java.util.Arrays;
import java.util.SplittableRandom;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** What a command that holds every partition may do to a database as a whole. */
public final class Databases {
  public static final int FLUSHED = -1;

  private static final int PARTITION_BITS = 6;

  /** How many expired keys {@link #random} passes over before it scans for a live one. */
  private static final int RANDOM_TRIES = 100;

  /** With this many, chance leaves no partition an eighth short of its share. */
  private static final int FEWEST_EXPECTED = 10_000;

  /** A key of one byte, with its header and its slot. */
  private static final int LEAST_KEY_BYTES = 16;

  private final Keyspace keyspace;
  private final Partition[] partitions;
  private final Entry view;
  private final Items items = new Items();
  private final SplittableRandom random = new SplittableRandom();

  Databases(Keyspace keyspace) {
    this.keyspace = keyspace;
    this.partitions = keyspace.store.partitions;
    this.view = new Entry(keyspace);
  }

  /**
   * Shows the visitor the live keys of one bucket, which it must not change, and returns the next
   * cursor. A scan starts and ends at 0, and meets every key that exists throughout.
   */
  public long scan(int db, long cursor, Consumer<Entry> visitor) {
    int number = (int) cursor & ((1 << PARTITION_BITS) - 1);
    if (number >= partitions.length) {
      return 0;
    }
    Partition partition = partitions[number];
    Index index = partition.indexes[db];
    items.clear();
    int next = index.scan((int) (cursor >>> PARTITION_BITS), items);
    items.prefetch();
    for (int i = 0; i < items.size(); i++) {
      if (isVisible(items.get(i))) {
        visitor.accept(view.show(partition, index, items.get(i)));
      }
    }
    if (next != 0) {
      return Integer.toUnsignedLong(next) << PARTITION_BITS | number;
    }
    do {
      number++;
    } while (number < partitions.length && partitions[number].indexes[db].size() == 0);
    return number < partitions.length ? number : 0;
  }

  /** Returns the name of a live key, or null if there is none. */
  public byte @Nullable [] random(int db) {
    long size = keyspace.store.items(db);
    for (int i = 0; size > 0 && i < RANDOM_TRIES; i++) {
      int number = 0;
      for (long rank = random.nextLong(size); rank >= partitions[number].indexes[db].size(); ) {
        rank -= partitions[number++].indexes[db].size();
      }
      Index index = partitions[number].indexes[db];
      items.clear();
      index.collect(random.nextInt(index.buckets()), items);
      long item = items.size() == 0 ? 0 : items.get(random.nextInt(items.size()));
      if (item != 0 && isVisible(item)) {
        return view.show(partitions[number], index, item).keyBytes();
      }
    }
    byte[][] found = new byte[1][];
    long cursor = 0;
    do {
      cursor = scan(db, cursor, entry -> found[0] = entry.keyBytes());
    } while (cursor != 0 && found[0] == null);
    return found[0];
  }

  /** Takes constant time: the memory is freed in the background, or as writes need it. */
  public void flush(int db) {
    for (Partition partition : partitions) {
      partition.flush(db);
    }
    keyspace.store.origins[db] = FLUSHED;
    keyspace.store.movingKeys.flushed(db);
    keyspace.changedEverything();
  }

  public void swap(int a, int b) {
    for (Partition partition : partitions) {
      partition.swap(a, b);
    }
    int[] origins = keyspace.store.origins;
    int first = origins[a];
    origins[a] = origins[b];
    origins[b] = first;
    keyspace.store.movingKeys.swapped(a, b);
    keyspace.changedEverything();
  }

  /** Sizes a database's indexes for keys that a snapshot is about to bring. */
  public void expect(int db, long keys) {
    long each =
        Math.min(keys, keyspace.store.effectiveLimit() / LEAST_KEY_BYTES) / partitions.length;
    if (each >= FEWEST_EXPECTED) {
      for (Partition partition : partitions) {
        partition.indexes[db].expect(each);
        partition.layout++;
      }
    }
  }

  /** Drops every key and every log offset, before the node takes on another's history. */
  public void reset() {
    for (Partition partition : partitions) {
      for (int db = 0; db < Store.DATABASES; db++) {
        partition.flush(db);
      }
      partition.forgetChanges();
    }
    Arrays.setAll(keyspace.store.origins, db -> db);
  }

  /**
   * The number that a database has now, given the one it had at the last {@link #reset}; or {@link
   * #FLUSHED}. A snapshot names databases as they were, while the log beside it may swap them.
   */
  public int successorOf(int original) {
    for (int db = 0; db < Store.DATABASES; db++) {
      if (keyspace.store.origins[db] == original) {
        return db;
      }
    }
    return FLUSHED;
  }

  /** Deletes every moving key now, however long that takes. */
  public void dropMovingKeys() {
    MovingKeys movingKeys = keyspace.store.movingKeys;
    movingKeys.restartSweep();
    for (Partition partition : partitions) {
      while (movingKeys.sweepStep(keyspace, partition, items)) {}
    }
  }

  /** Counts the moving keys afresh, if there can be any, however long that takes. */
  public void recountMovingKeys() {
    keyspace.store.movingKeys.recount(partitions, items);
  }

  /** Starts a snapshot of all databases as they are now. */
  public Snapshot snapshot(Snapshot.Sink sink) {
    return new Snapshot(keyspace, sink);
  }

  private boolean isVisible(long item) {
    return !keyspace.isHidden(item) && !keyspace.store.movingKeys.hides(item);
  }
}

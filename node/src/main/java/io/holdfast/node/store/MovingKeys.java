package io.holdfast.node.store;

import java.util.concurrent.atomic.AtomicIntegerArray;
import java.util.concurrent.atomic.AtomicLongArray;

/**
 * Keys that are in the store but are not, or will soon not be, this node's to serve: those of slots
 * that are moving. They lie in the same indexes as the rest, so slots change hands without a key
 * being touched. Outside a move there are none, and they cost one test of a field.
 *
 * <p>The kind changes only with every partition held.
 */
public final class MovingKeys {
  /** How the store treats them. */
  public enum Kind {
    NONE,
    /** Counted, so that they can be hidden in an instant. */
    LEAVING,
    /** Counted and hidden. They neither expire nor are evicted: their source sees to that. */
    ARRIVING,
    /** Counted and hidden, and deleted by the master in the background. */
    LEFT_OVER
  }

  /** Tells a moving key by its name. */
  public interface Test {
    boolean matches(long key, int length);
  }

  private static final int BUCKETS_PER_STEP = 4;

  private final AtomicLongArray counts = new AtomicLongArray(Store.DATABASES);

  /** For each partition, the database that the sweep is in and its cursor there. */
  private final AtomicIntegerArray sweepDbs;

  private final int[] sweepCursors;

  private Kind kind = Kind.NONE;
  private Test test = (_, _) -> false;

  MovingKeys(int partitions) {
    sweepDbs = new AtomicIntegerArray(partitions);
    sweepCursors = new int[partitions];
  }

  /** The counts carry over, unless there are no moving keys any more. */
  public void define(Kind newKind, Test newTest) {
    kind = newKind;
    test = newTest;
    restartSweep();
    for (int db = 0; newKind == Kind.NONE && db < Store.DATABASES; db++) {
      counts.set(db, 0);
    }
  }

  public long count(int db) {
    return counts.get(db);
  }

  /** Corrects the count for keys that were there before they began to move. */
  public void addToCount(int db, long keys) {
    counts.addAndGet(db, keys);
  }

  public boolean hides(long key, int length) {
    return areHidden() && test.matches(key, length);
  }

  /** Whether the sweep has been through the whole store. */
  public boolean areSwept() {
    for (int partition = 0; partition < sweepCursors.length; partition++) {
      if (sweepDbs.get(partition) < Store.DATABASES) {
        return false;
      }
    }
    return true;
  }

  boolean areLeftOver() {
    return kind == Kind.LEFT_OVER;
  }

  long hidden(int db) {
    return areHidden() ? counts.get(db) : 0;
  }

  boolean hides(long item) {
    return areHidden() && matches(item);
  }

  boolean pins(long item) {
    return kind == Kind.ARRIVING && matches(item);
  }

  boolean counts(long item) {
    return kind != Kind.NONE && matches(item);
  }

  /** Notes that an item has come (1) or is about to go (-1). */
  void note(Index index, long item, int change) {
    if (index.db != Index.RETIRED && counts(item)) {
      counts.addAndGet(index.db, change);
    }
  }

  void flushed(int db) {
    counts.set(db, 0);
  }

  void swapped(int a, int b) {
    counts.set(a, counts.getAndSet(b, counts.get(a)));
    restartSweep();
  }

  /**
   * Deletes the moving keys of a few buckets. Returns false if the partition had been swept
   * already.
   */
  boolean sweepStep(Keyspace keyspace, Partition partition, Items items) {
    int number = partition.number;
    int db = sweepDbs.get(number);
    if (db == Store.DATABASES) {
      return false;
    }
    Index index = partition.indexes[db];
    items.clear();
    for (int left = BUCKETS_PER_STEP; left > 0; left--) {
      sweepCursors[number] = index.scan(sweepCursors[number], items);
      if (sweepCursors[number] == 0) {
        break;
      }
    }
    items.prefetch();
    items.retain(test);
    for (int i = 0; i < items.size(); i++) {
      long item = items.get(i);
      keyspace.lose(partition, index, Item.hash(item), item, Keyspace.Loss.MOVED);
    }
    if (sweepCursors[number] == 0) {
      sweepDbs.set(number, db + 1);
    }
    return true;
  }

  void recount(Partition[] partitions, Items items) {
    for (int db = 0; kind != Kind.NONE && db < Store.DATABASES; db++) {
      long count = 0;
      for (Partition partition : partitions) {
        for (int bucket = 0; bucket < partition.indexes[db].buckets(); bucket++) {
          items.clear();
          partition.indexes[db].collect(bucket, items);
          items.prefetch();
          items.retain(test);
          count += items.size();
        }
      }
      counts.set(db, count);
    }
  }

  void restartSweep() {
    for (int partition = 0; partition < sweepCursors.length; partition++) {
      sweepDbs.set(partition, 0);
      sweepCursors[partition] = 0;
    }
  }

  private boolean areHidden() {
    return kind == Kind.ARRIVING || kind == Kind.LEFT_OVER;
  }

  private boolean matches(long item) {
    return test.matches(Item.key(item), Item.keyLength(item));
  }
}

package io.holdfast.node.tracking;

import io.holdfast.node.memory.JavaHeap;
import io.holdfast.node.memory.Mem;
import io.holdfast.node.session.Tracker;
import io.holdfast.node.store.Entry;
import io.holdfast.node.store.Store;
import java.util.Arrays;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReferenceArray;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Which trackers have read which keys. It is divided as the store is, so the caller's lock on a key
 * is all that is needed. A key stays until it changes, or until room is wanted: a tracker that has
 * gone is not looked for.
 */
final class TrackingTable {
  /** A key that was put out to make room. */
  record Victim(int db, TrackedKey key) {}

  /** It counts for itself, so that a flush can replace it whole. */
  private static final class Database {
    final TrackedKeys[] partitions;
    final AtomicLong keys = new AtomicLong();
    final AtomicLong trackers = new AtomicLong();
    final AtomicLong bytes = new AtomicLong();

    Database(int count) {
      partitions = new TrackedKeys[count];
      Arrays.setAll(partitions, _ -> new TrackedKeys());
    }

    void count(TrackedKey key, int sign) {
      keys.addAndGet(sign);
      trackers.addAndGet((long) sign * key.trackers());
      bytes.addAndGet(sign * key.bytes());
    }
  }

  final Recalls recalls;

  private final Store store;
  private final AtomicReferenceArray<Database> databases =
      new AtomicReferenceArray<>(Store.DATABASES);

  TrackingTable(Store store) {
    this.store = store;
    this.recalls = new Recalls(store);
    for (int db = 0; db < Store.DATABASES; db++) {
      databases.set(db, new Database(store.partitions()));
    }
  }

  /** Returns whether the table grew. */
  boolean add(Entry entry, Tracker tracker) {
    Database database = databases.get(entry.db());
    TrackedKeys keys = database.partitions[store.partitionOf(entry.hash())];
    TrackedKey key = keys.find(entry.keyAddress(), entry.keyLength(), entry.hash());
    if (key == null) {
      byte[] name = Mem.toBytes(entry.keyAddress(), entry.keyLength());
      key = new TrackedKey(entry.hash(), name, tracker);
      keys.add(key);
      database.count(key, 1);
      return true;
    }
    long before = key.bytes();
    if (!key.add(tracker)) {
      return false;
    }
    database.trackers.incrementAndGet();
    database.bytes.addAndGet(key.bytes() - before);
    return true;
  }

  @Nullable TrackedKey remove(int db, long key, int length, long hash) {
    Database database = databases.get(db);
    TrackedKeys keys = database.partitions[store.partitionOf(hash)];
    TrackedKey found = keys.find(key, length, hash);
    if (found != null) {
      keys.remove(found);
      database.count(found, -1);
    }
    return found;
  }

  /** Removes some other key of the partition that this hash is in. Null if it finds none. */
  @Nullable Victim evictBeside(long hash) {
    int partition = store.partitionOf(hash);
    int fullest = 0;
    for (int db = 1; db < Store.DATABASES; db++) {
      fullest = size(db, partition) > size(fullest, partition) ? db : fullest;
    }
    Database database = databases.get(fullest);
    TrackedKeys keys = database.partitions[partition];
    if (keys.size() == 0) {
      return null;
    }
    TrackedKey key = keys.victim();
    if (key.hash == hash) {
      return null; // Its reader would have to wait for its recall. The next one makes the room.
    }
    keys.remove(key);
    database.count(key, -1);
    return new Victim(fullest, key);
  }

  void clear(int db) {
    JavaHeap.noteDropped(databases.getAndSet(db, new Database(store.partitions())).bytes.get());
  }

  long keys() {
    return total(database -> database.keys);
  }

  /** How many pairs of a key and a tracker there are. */
  long items() {
    return total(database -> database.trackers);
  }

  long bytes() {
    return total(database -> database.bytes);
  }

  private int size(int db, int partition) {
    return databases.get(db).partitions[partition].size();
  }

  private long total(Function<Database, AtomicLong> count) {
    long total = 0;
    for (int db = 0; db < Store.DATABASES; db++) {
      total += count.apply(databases.get(db)).get();
    }
    return total;
  }
}

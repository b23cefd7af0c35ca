package io.holdfast.node.tracking;

import io.holdfast.node.cluster.Recall;
import io.holdfast.node.session.Tracker;
import io.holdfast.node.store.Entry;
import io.holdfast.node.store.Store;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Follows one thread's commands for {@link Tracking}: remembers what they read, invalidates what
 * they change, and works out which recall their replies must wait for. The caller holds the keys.
 *
 * <p>A command waits for its own invalidations, and for the recall of any key that it opens. At its
 * end, every key that it changed is marked with all of that. So nobody sees one part of a
 * transaction, or a value derived from a new one, while a near cache still shows the past.
 *
 * <p>A key that is evicted, from the store or from the table, is marked too, but the command that
 * happened to evict it does not wait.
 */
public final class KeyTracker {
  /** A command that changes more keys than this counts as changing all of their databases. */
  private static final int LISTED_CHANGES = 4096;

  /** So that a limit which was lowered is reached in steps. */
  private static final int MOST_EVICTIONS = 1024;

  private final Tracking tracking;
  private final Store store;
  private final Broadcast broadcast;
  private final Recall.Builder own = new Recall.Builder();

  private @Nullable Tracker reader;
  private @Nullable Tracker skipped;
  private @Nullable Recall awaited;

  /** Whether {@link #endCommand} has anything to do. */
  private boolean used;

  private long[] changedHashes = {};
  private byte[] changedDatabases = {};
  private int changes;

  /** A bit for each database that is marked as a whole. */
  private int whollyChanged;

  private boolean flushed;

  public KeyTracker(Tracking tracking, Store store) {
    this.tracking = tracking;
    this.store = store;
    this.broadcast = new Broadcast(tracking.prefixes());
  }

  /** A client that tracks begins a command, which may be inside another. */
  public void begin(Tracker client, boolean onlyReads) {
    used = true;
    reader = onlyReads && client.remembersReads() ? client : null;
    skipped = client.ignoresOwnWrites() ? client : null;
  }

  /** The command has looked a key up, whether or not it exists. */
  public void opened(Entry entry) {
    TrackingTable table = tracking.table();
    if (table != null) {
      await(table.recalls.of(entry.db(), entry.hash()));
      if (reader != null) {
        remember(table, entry, reader);
      }
    }
  }

  /** The command's reply goes into a near cache. */
  public void hold(Entry entry, NearCache cache) {
    TrackingTable table = tracking.table();
    if (table != null) {
      cache.noteReadFrom(entry.db());
      remember(table, entry, cache);
    }
  }

  public void changed(Entry entry) {
    TrackingTable table = tracking.table();
    if (table == null) {
      return;
    }
    used = true;
    TrackedKey key = table.remove(entry.db(), entry.keyAddress(), entry.keyLength(), entry.hash());
    if (key != null) {
      invalidate(key, skipped, own);
    }
    if (isBroadcast(entry.keyAddress(), entry.keyLength())) {
      broadcast.add(entry.keyAddress(), entry.keyLength());
      if (broadcast.isFull()) {
        broadcast.send(skipped);
      }
    }
    if (tracking.hasNearCaches()) {
      noteChange(entry.db(), entry.hash());
    }
  }

  /** A key has left without being asked to, so it is nobody's own write. */
  public void lost(int db, long key, int length, long hash) {
    TrackingTable table = tracking.table();
    if (table == null) {
      return;
    }
    TrackedKey tracked = table.remove(db, key, length, hash);
    if (tracked != null) {
      recallAside(table, db, tracked);
    }
    if (isBroadcast(key, length)) {
      broadcast.send(skipped);
      broadcast.add(key, length);
      broadcast.send(null);
    }
  }

  /** Any key of the database may have changed. */
  public void changedAll(int db) {
    TrackingTable table = tracking.table();
    if (table == null) {
      return;
    }
    used = true;
    flushed = true;
    whollyChanged |= 1 << db;
    table.clear(db);
    for (NearCache cache : tracking.nearCaches()) {
      if (cache.hasReadFrom(db)) {
        own.add(cache.invalidate(Tracker.EVERYTHING));
      }
    }
  }

  /** Makes the command's reply wait for this too. */
  public void await(@Nullable Recall recall) {
    if (recall != null) {
      used = true;
      awaited = Recall.both(awaited, recall, System.nanoTime());
    }
  }

  /** Call this before the command's locks go. Returns what its reply must wait for. */
  public @Nullable Recall endCommand() {
    return used ? settle() : null;
  }

  private @Nullable Recall settle() {
    broadcast.send(skipped);
    if (flushed) {
      tracking.invalidateTrackers();
    }
    await(own.build());
    Recall recall = awaited;
    TrackingTable table = tracking.table();
    if (recall != null && table != null) {
      markChanges(table.recalls, recall);
    }
    reader = null;
    skipped = null;
    awaited = null;
    changes = 0;
    whollyChanged = 0;
    flushed = false;
    used = false;
    return recall;
  }

  private void noteChange(int db, long hash) {
    if (changedHashes.length == 0) {
      changedHashes = new long[LISTED_CHANGES];
      changedDatabases = new byte[LISTED_CHANGES];
    }
    if (changes > 0 && changedHashes[changes - 1] == hash && changedDatabases[changes - 1] == db) {
      return;
    }
    if (changes == LISTED_CHANGES) {
      whollyChanged |= 1 << db;
    } else {
      changedHashes[changes] = hash;
      changedDatabases[changes++] = (byte) db;
    }
  }

  private void markChanges(Recalls recalls, Recall recall) {
    long now = System.nanoTime();
    for (int i = 0; i < changes; i++) {
      recalls.add(changedDatabases[i], changedHashes[i], recall, now);
    }
    for (int db = 0; db < Store.DATABASES; db++) {
      if ((whollyChanged & 1 << db) != 0) {
        recalls.addToAll(db, recall, now);
      }
    }
  }

  private void remember(TrackingTable table, Entry entry, Tracker tracker) {
    if (!table.add(entry, tracker)) {
      return;
    }
    for (int i = 0; i < MOST_EVICTIONS && tracking.isOverfull(table); i++) {
      TrackingTable.Victim victim = table.evictBeside(entry.hash());
      if (victim == null) {
        return;
      }
      recallAside(table, victim.db(), victim.key());
    }
  }

  private static void recallAside(TrackingTable table, int db, TrackedKey key) {
    Recall.Builder waits = new Recall.Builder();
    invalidate(key, null, waits);
    Recall recall = waits.build();
    if (recall != null) {
      table.recalls.add(db, key.hash, recall, System.nanoTime());
    }
  }

  private static void invalidate(TrackedKey key, @Nullable Tracker skipped, Recall.Builder waits) {
    List<byte[]> keys = List.of(key.name);
    key.forEachTracker(
        tracker -> waits.add(tracker.equals(skipped) ? null : tracker.invalidate(keys)));
  }

  /** Keys that are arriving with a slot, or are left over from one, are not this shard's news. */
  private boolean isBroadcast(long key, int length) {
    return !tracking.prefixes().isEmpty() && !store.movingKeys().hides(key, length);
  }
}

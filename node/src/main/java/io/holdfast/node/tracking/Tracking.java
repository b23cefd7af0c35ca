package io.holdfast.node.tracking;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.holdfast.node.cluster.Recall;
import io.holdfast.node.cluster.ServingState;
import io.holdfast.node.memory.JavaHeap;
import io.holdfast.node.session.Session;
import io.holdfast.node.session.Tracker;
import io.holdfast.node.store.Store;
import java.security.SecureRandom;
import java.util.Collection;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * The clients that cache this node's keys. Any thread may use it.
 *
 * <p>There are two kinds, which share one {@link TrackingTable}. A {@link ClientTracker} is told of
 * a change, and nobody waits for it to hear. A {@link NearCache} holds a lease, and a change is
 * shown only once its {@link Recall} is over. Each thread's {@link KeyTracker} does the work. While
 * there is no such client there is no table, and a command pays only for finding that out.
 */
public final class Tracking {
  /** The table is on the Java heap, and may take this much of it. */
  public static final long MOST_BYTES = Runtime.getRuntime().maxMemory() / 8;

  /** A node without a lease for this long may have been replaced, and would hear of no change. */
  private static final long LONGEST_LAPSE = MILLISECONDS.toNanos(500);

  private static final class Ids {
    static final SecureRandom RANDOM = new SecureRandom();
  }

  private final Store store;
  private final Prefixes prefixes = new Prefixes();
  private final Set<Tracker> trackers = ConcurrentHashMap.newKeySet();
  private final Map<Long, NearCache> nearCaches = new ConcurrentHashMap<>();
  private volatile @Nullable TrackingTable table;
  private volatile long mostKeys = 1_000_000;
  private volatile Runnable onAcknowledged = () -> {};
  private long leasedAt;
  private boolean lapsed = true;

  public Tracking(Store store) {
    this.store = store;
  }

  public Prefixes prefixes() {
    return prefixes;
  }

  /** Starts tracking for a client, or for all those behind a link. It will hear of each flush. */
  public synchronized void add(Tracker tracker) {
    trackers.add(tracker);
    reviewTable();
  }

  public synchronized void remove(Tracker tracker) {
    trackers.remove(tracker);
    reviewTable();
  }

  /** Starts a near cache, under an id that no other node or run will know. */
  public synchronized NearCache openNearCache(Session.Link link) {
    NearCache cache = new NearCache(this, Ids.RANDOM.nextLong(1, Long.MAX_VALUE), link);
    nearCaches.put(cache.id(), cache);
    reviewTable();
    return cache;
  }

  public @Nullable NearCache nearCache(long id) {
    return nearCaches.get(id);
  }

  public Collection<NearCache> nearCaches() {
    return nearCaches.values();
  }

  /** Sets what looks at held replies again, when a recall may have ended early. */
  public void onAcknowledged(Runnable release) {
    onAcknowledged = release;
  }

  /**
   * Makes every client forget all that it has from this node. The table stays as it is, so a write
   * that comes before the recall is over still finds whom it must wait for.
   */
  public @Nullable Recall invalidateAll() {
    invalidateTrackers();
    Recall.Builder recall = new Recall.Builder();
    nearCaches().forEach(cache -> recall.add(cache.invalidate(Tracker.EVERYTHING)));
    return recall.build();
  }

  /** Every invalidation so far, for a reply that vouches for a write whose keys are not known. */
  public @Nullable Recall outstanding() {
    if (nearCaches.isEmpty()) {
      return null;
    }
    long now = System.nanoTime();
    Recall.Builder recall = new Recall.Builder();
    nearCaches().forEach(cache -> recall.add(cache.lease().outstanding(now)));
    return recall.build();
  }

  /** One thread calls this several times a second. */
  public void tick(long now, ServingState state) {
    if (state.leased(now)) {
      leasedAt = now;
      lapsed = false;
    } else if (!lapsed && now - leasedAt > LONGEST_LAPSE) {
      lapsed = true;
      invalidateTrackers();
    }
    if (!nearCaches.isEmpty() && nearCaches().removeIf(cache -> cache.isGone(now))) {
      reviewTable();
    }
  }

  /** 0 leaves only the limit on bytes. */
  public void setMostKeys(long keys) {
    mostKeys = keys;
  }

  public long mostKeys() {
    return mostKeys;
  }

  public long clients() {
    return trackers.stream().filter(ClientTracker.class::isInstance).count();
  }

  public long keys() {
    TrackingTable current = table;
    return current == null ? 0 : current.keys();
  }

  /** How many pairs of a key and a client there are. */
  public long items() {
    TrackingTable current = table;
    return current == null ? 0 : current.items();
  }

  @Nullable TrackingTable table() {
    return table;
  }

  boolean isOverfull(TrackingTable current) {
    return (mostKeys != 0 && current.keys() > mostKeys) || current.bytes() > MOST_BYTES;
  }

  boolean hasNearCaches() {
    return !nearCaches.isEmpty();
  }

  void invalidateTrackers() {
    trackers.forEach(tracker -> tracker.invalidate(Tracker.EVERYTHING));
  }

  void acknowledged() {
    onAcknowledged.run();
  }

  private synchronized void reviewTable() {
    TrackingTable current = table;
    boolean wanted = !trackers.isEmpty() || !nearCaches.isEmpty();
    if (wanted && current == null) {
      table = new TrackingTable(store);
    } else if (!wanted && current != null) {
      table = null;
      JavaHeap.noteDropped(current.bytes());
    }
  }
}

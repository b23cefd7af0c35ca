package io.holdfast.node.tracking;

import io.holdfast.node.cluster.Recall;
import io.holdfast.node.store.Store;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.SequencedMap;
import java.util.concurrent.atomic.AtomicReferenceArray;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The keys whose old values some near cache may still be serving. The caller holds a key's
 * partition. None stays for longer than a lease once its partition is used again, which bounds
 * them.
 */
final class Recalls {
  private final Store store;

  /** For each partition, by a key's hash plus its database, oldest first. */
  private final List<SequencedMap<Long, Recall>> ofKeys;

  private final AtomicReferenceArray<@Nullable Recall> ofDatabases =
      new AtomicReferenceArray<>(Store.DATABASES);

  Recalls(Store store) {
    this.store = store;
    this.ofKeys =
        Stream.<SequencedMap<Long, Recall>>generate(LinkedHashMap::new)
            .limit(store.partitions())
            .toList();
  }

  /** What a command that opens this key must wait for. */
  @Nullable Recall of(int db, long hash) {
    SequencedMap<Long, Recall> recalls = ofKeys.get(store.partitionOf(hash));
    Recall whole = ofDatabases.get(db);
    if (whole == null && recalls.isEmpty()) {
      return null;
    }
    long now = System.nanoTime();
    if (whole != null && whole.isOver(now)) {
      ofDatabases.compareAndSet(db, whole, null);
    }
    dropThoseOver(recalls, now);
    return Recall.both(whole, recalls.get(hash + db), now);
  }

  void add(int db, long hash, Recall recall, long now) {
    SequencedMap<Long, Recall> recalls = ofKeys.get(store.partitionOf(hash));
    dropThoseOver(recalls, now);
    Recall both = Recall.both(recalls.remove(hash + db), recall, now);
    if (both != null) {
      recalls.put(hash + db, both);
    }
  }

  void addToAll(int db, Recall recall, long now) {
    ofDatabases.updateAndGet(db, earlier -> Recall.both(earlier, recall, now));
  }

  private static void dropThoseOver(SequencedMap<Long, Recall> recalls, long now) {
    while (!recalls.isEmpty() && recalls.firstEntry().getValue().isOver(now)) {
      recalls.pollFirstEntry();
    }
  }
}

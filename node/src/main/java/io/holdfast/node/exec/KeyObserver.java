package io.holdfast.node.exec;

/**
 * Hears of every change, on masters and replicas, under the lock of the key's partition. An
 * observer costs every write a call, so it should be registered only while it has work to do.
 */
public interface KeyObserver {
  /** The key was written, deleted, evicted or has expired. */
  void changed(int db, long key, int length, long hash);

  /** Any key of the database may have changed: it was flushed or swapped. */
  void changedAll(int db);
}

package io.holdfast.node.exec;

import io.holdfast.node.store.Entry;
import io.holdfast.node.store.Store;
import io.holdfast.node.tracking.Tracking;
import java.util.Arrays;
import java.util.stream.Stream;

/** Those who hear of changes to keys: clients that wait for or watch one, and a slot move. */
public final class KeyEvents {
  private final WaitingLines waitingLines = new WaitingLines(this);
  private final Tracking tracking;
  private volatile KeyObserver[] observers = {};

  KeyEvents(Tracking tracking) {
    this.tracking = tracking;
  }

  public synchronized void observe(KeyObserver observer) {
    observers =
        Stream.concat(Arrays.stream(observers), Stream.of(observer)).toArray(KeyObserver[]::new);
  }

  public synchronized void stopObserving(KeyObserver observer) {
    observers =
        Arrays.stream(observers)
            .filter(other -> !other.equals(observer))
            .toArray(KeyObserver[]::new);
  }

  /** Tells observers and clients' caches that every key may have changed, outside any command. */
  public void changedAll() {
    tracking.invalidateAll();
    for (int db = 0; db < Store.DATABASES; db++) {
      changedAll(db);
    }
  }

  /** The same for one database. */
  void changedAll(int db) {
    for (KeyObserver observer : observers) {
      observer.changedAll(db);
    }
  }

  void changed(Entry entry) {
    for (KeyObserver observer : observers) {
      observer.changed(entry.db(), entry.keyAddress(), entry.keyLength(), entry.hash());
    }
  }

  void changed(int db, long key, int length, long hash) {
    for (KeyObserver observer : observers) {
      observer.changed(db, key, length, hash);
    }
  }

  public WaitingLines waitingLines() {
    return waitingLines;
  }
}

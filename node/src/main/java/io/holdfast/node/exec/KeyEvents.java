package io.holdfast.node.exec;

import io.holdfast.node.store.Entry;
import io.holdfast.node.store.Store;
import io.holdfast.node.tracking.Tracking;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Stream;

/** Those who hear of changes to keys: clients that wait for or watch one, and a slot move. */
public final class KeyEvents {
  private final WaitingLines waitingLines = new WaitingLines(this);
  private final Tracking tracking;
  private final List<Runnable> flushActions = new CopyOnWriteArrayList<>();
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
      tellOfAll(db);
    }
  }

  /** Runs this whenever a command flushes or swaps a database, on a replica too. */
  public void onFlush(Runnable action) {
    flushActions.add(action);
  }

  /** A command has changed a whole database. */
  void changedAll(int db) {
    flushActions.forEach(Runnable::run);
    tellOfAll(db);
  }

  private void tellOfAll(int db) {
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

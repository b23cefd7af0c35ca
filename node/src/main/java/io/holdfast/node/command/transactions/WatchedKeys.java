package io.holdfast.node.command.transactions;

import io.holdfast.node.command.CommandException;
import io.holdfast.node.command.KeySlot;
import io.holdfast.node.command.transactions.Watches.Watch;
import io.holdfast.node.memory.Buffer;
import io.holdfast.node.store.Entry;
import io.holdfast.node.store.Keyspace;
import io.holdfast.node.store.Locks;
import java.util.HashMap;
import java.util.Map;

/** The keys that one client watches. */
final class WatchedKeys {
  private static final long MOST_NAME_BYTES = 16 << 20;

  /** A watch, and where its key lies in {@link #names}. */
  private record Key(Watch watch, long offset, int length) {}

  private final Watches watches;
  private final Map<Long, Key> keys = new HashMap<>();
  private final Buffer names = new Buffer();

  /** A key was refused, so there is no telling whether it has changed. */
  private boolean incomplete;

  WatchedKeys(Watches watches) {
    this.watches = watches;
  }

  void add(Entry entry) {
    long identity = Watches.identity(entry.db(), entry.hash());
    if (keys.containsKey(identity)) {
      return;
    }
    Watch watch = new Watch(entry.db(), entry.hash(), entry.exists());
    try {
      if (names.size() + entry.keyLength() > MOST_NAME_BYTES) {
        throw CommandException.error("watched keys would pass " + MOST_NAME_BYTES + " bytes");
      }
      watches.add(watch);
    } catch (CommandException e) {
      incomplete = true;
      throw e;
    }
    keys.put(identity, new Key(watch, names.size(), entry.keyLength()));
    names.append(entry.keyAddress(), entry.keyLength());
  }

  int slot() {
    int slot = KeySlot.NONE;
    for (Key key : keys.values()) {
      slot = KeySlot.merge(slot, KeySlot.of(names.address() + key.offset(), key.length()));
    }
    return slot;
  }

  void wantLocks(Locks locks) {
    if (!keys.isEmpty()) {
      keys.values().forEach(key -> locks.wantKey(key.watch().hash));
    }
  }

  /** Looks at each key too, since one that has expired tells nobody until it is removed. */
  boolean haveChanged(Keyspace keyspace) {
    return incomplete
        || (!keys.isEmpty() && keys.values().stream().anyMatch(key -> hasChanged(key, keyspace)));
  }

  void clear() {
    incomplete = false;
    if (!keys.isEmpty()) {
      keys.values().forEach(key -> watches.remove(key.watch()));
      keys.clear();
      names.close();
    }
  }

  private boolean hasChanged(Key key, Keyspace keyspace) {
    Watch watch = key.watch();
    long name = names.address() + key.offset();
    try (Entry entry = keyspace.peek(watch.db, name, key.length(), watch.hash)) {
      return watch.touched || entry.exists() != watch.existed;
    }
  }
}

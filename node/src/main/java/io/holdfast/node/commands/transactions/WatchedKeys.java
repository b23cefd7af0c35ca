package io.holdfast.node.commands.transactions;

import io.holdfast.node.command.CommandException;
import io.holdfast.node.command.KeySlot;
import io.holdfast.node.commands.transactions.Watches.Watch;
import io.holdfast.node.memory.Buffer;
import io.holdfast.node.session.Quota;
import io.holdfast.node.store.Entry;
import io.holdfast.node.store.Keyspace;
import io.holdfast.node.store.Locks;
import java.util.HashMap;
import java.util.Map;

/** The keys that one client watches. */
final class WatchedKeys {
  private static final int MOST_KEYS = 250_000;
  private static final long BUDGET = 96 << 20;

  /** About what a watch costs besides its key's name. */
  private static final int WATCH_BYTES = 280;

  /** A watch, and where its key lies in {@link #names}. */
  private record Key(Watch watch, long offset, int length) {}

  private final Watches watches;
  private final Quota.Share share;
  private final Buffer names = new Buffer();
  private Map<Long, Key> keys = new HashMap<>();

  /** A key was refused, so there is no telling whether it has changed. */
  private boolean incomplete;

  WatchedKeys(Watches watches, Quota quota) {
    this.share = quota.new Share();
    this.watches = watches;
  }

  void add(Entry entry) {
    long identity = Watches.identity(entry.db(), entry.hash());
    if (keys.containsKey(identity)) {
      return;
    }
    long bytes = (keys.size() + 1L) * WATCH_BYTES + names.size() + entry.keyLength();
    if (keys.size() == MOST_KEYS) {
      throw refusal("ERR a client may watch at most " + MOST_KEYS + " keys");
    } else if (!share.growTo(bytes, BUDGET)) {
      throw refusal(
          "OOM too many keys for the " + (BUDGET >> 20) + " MB that watching clients share");
    }
    Watch watch = new Watch(entry.db(), entry.hash(), entry.exists());
    watches.add(watch);
    keys.put(identity, new Key(watch, names.size(), entry.keyLength()));
    names.append(entry.keyAddress(), entry.keyLength());
  }

  boolean isEmpty() {
    return keys.isEmpty() && !incomplete;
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

  int size() {
    return keys.size();
  }

  void clear() {
    incomplete = false;
    if (!keys.isEmpty()) {
      keys.values().forEach(key -> watches.remove(key.watch()));
      keys = new HashMap<>(); // A cleared map would keep its table.
      share.release();
      names.close();
    }
  }

  private CommandException refusal(String error) {
    incomplete = true;
    return new CommandException(error);
  }

  private boolean hasChanged(Key key, Keyspace keyspace) {
    Watch watch = key.watch();
    long name = names.address() + key.offset();
    try (Entry entry = keyspace.peek(watch.db, name, key.length(), watch.hash)) {
      return watch.touched || entry.exists() != watch.existed;
    }
  }
}

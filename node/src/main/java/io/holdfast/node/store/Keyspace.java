package io.holdfast.node.store;

import io.holdfast.node.memory.Hash;
import java.util.Arrays;

/**
 * One thread's way into the store, for one command at a time: take {@link #locks}, {@link #begin},
 * {@link #open} entries, and {@link #end}.
 *
 * <p>It also keeps the account that held replies rest on: which keys the command changed, and the
 * log offset of the latest change to anything it saw.
 */
public final class Keyspace {
  /** What becomes of keys that are past their time. */
  public enum Role {
    /** Removes them, and evicts. */
    MASTER,
    /** Hides them from a replica's reader, until the master's deletion arrives. */
    REPLICA,
    /** Ignores expiry, so that the log replays exactly as it ran. */
    REPLAY
  }

  /** How a key left without being asked to. */
  public enum Loss {
    EXPIRED,
    EVICTED,
    /** It was the placeholder of a fill lease, which any write ends. */
    REVOKED,
    /** Its slot is another shard's. */
    MOVED
  }

  /** Hears of changes, under the lock of the key's partition. */
  public interface Listener {
    /** For a store that is used by itself. */
    Listener NONE =
        new Listener() {
          @Override
          public void changed(Entry entry) {}

          @Override
          public long lost(int db, long key, int length, long hash, Loss why) {
            return 0;
          }
        };

    /**
     * The key has come to exist. Its value may not be filled in yet, and {@link #changed} follows.
     */
    default void created(Entry entry) {}

    void changed(Entry entry);

    /** A command has looked a key up, whether or not it exists. */
    default void opened(Entry entry) {}

    /** Returns the log offset of the deletion, or 0 if it goes with the current command. */
    long lost(int db, long key, int length, long hash, Loss why);

    /**
     * Removes some of the elements of a value that are past their time, and sets its element expiry
     * anew. {@link #changed} is not called for that. Returns an offset as {@link #lost} does.
     */
    default long expireElements(Entry entry) {
      throw new IllegalStateException("this store has no type whose elements expire");
    }
  }

  private static final int POOLED_ENTRIES = 64;

  /** A command that changes more keys than this counts as changing all of its partitions. */
  private static final int LISTED_CHANGES = 256;

  /** A job that reserves more than this may use some of it outside the pool, to sort in. */
  private static final long LARGE_JOB = 4 << 20;

  final Store store;
  final ElementExpiry elementExpiry = new ElementExpiry(this);
  private final Listener listener;
  private final Locks locks;
  private final Reclaimer reclaimer;
  private final Databases databases;
  private final Entry inspected = new Entry(this);
  private Entry[] entries = new Entry[POOLED_ENTRIES];
  private int open;

  private Role role = Role.MASTER;
  private long now;
  private boolean writing;
  private boolean showsPlaceholders;
  private boolean stamping;
  private boolean losingElements;

  private long headroom;
  private boolean outOfHeadroom;
  private long changes;
  private final long[] changed = new long[LISTED_CHANGES];
  private int unstamped;
  private long seen;

  private long hits;
  private long misses;
  private long expiredElements;

  public Keyspace(Store store, Listener listener) {
    this.store = store;
    this.listener = listener;
    this.locks = new Locks(store.partitions);
    this.reclaimer = new Reclaimer(this, store, locks);
    this.databases = new Databases(this);
  }

  public Locks locks() {
    return locks;
  }

  public Reclaimer reclaimer() {
    return reclaimer;
  }

  /** Work on whole databases, for a command that holds every partition. */
  public Databases databases() {
    return databases;
  }

  /** Sets the role and time for the commands to come. With no log, offsets need no stamping. */
  public void assume(Role role, long now, boolean stamping) {
    this.role = role;

    this.now = now;
    this.stamping = stamping;
  }

  public Role role() {
    return role;
  }

  /** Epoch milliseconds. Time stands still during a command, a transaction or a script. */
  public long now() {
    return now;
  }

  /** Starts a command, which may be inside another. Returns what {@link #end} needs. */
  public int begin(boolean writes) {
    writing = writes;
    return open;
  }

  /**
   * Unless shown, a fill lease's placeholder is a missing key, and opening it to write removes it.
   */
  public void showPlaceholders(boolean show) {
    showsPlaceholders = show;
  }

  /** Closes the entries that the command opened. */
  public void end(int begun) {
    while (open > begun) {
      entries[--open].finish();
    }
    if (open == 0 && entries.length > POOLED_ENTRIES) {
      entries = Arrays.copyOf(entries, POOLED_ENTRIES);
    }
  }

  public Entry open(int db, long key, int length) {
    return open(db, key, length, Hash.of(key, length));
  }

  /** Looks a key up and counts that as a use of it. The key's bytes must outlast the entry. */
  public Entry open(int db, long key, int length, long hash) {
    Entry entry = peek(db, key, length, hash);
    if (entry.hit()) {
      hits += writing ? 0 : 1;
    } else {
      misses += writing ? 0 : 1;
    }
    return entry;
  }

  /** Looks a key up without making it any less likely to be evicted. */
  public Entry peek(int db, long key, int length, long hash) {
    Partition partition = store.partitions[store.partitionOf(hash)];
    if (!locks.holds(partition.number)) {
      throw new IllegalStateException("a command used a key that it did not declare");
    }
    if (length > Store.LONGEST_KEY) {
      throw new StoreException(StoreException.Reason.KEY_TOO_LONG);
    }
    Index index = partition.indexes[db];
    if (writing) {
      Snapshot.beforeChange(index, hash);
    }
    Entry entry = nextEntry();
    long item = entry.find(partition, index, key, length, hash);
    if (item != 0 && isExpired(item)) {
      if ((writing ? removesKeys() : removesExpired()) && !Snapshot.defers(partition, item)) {
        lose(partition, index, hash, item, Loss.EXPIRED);
      } else {
        entry.hide();
      }
    } else if (item != 0 && !showsPlaceholders && Item.isPlaceholder(item)) {
      if (writing) {
        lose(partition, index, hash, item, Loss.REVOKED);
      } else {
        entry.hide();
      }
    } else if (item != 0 && Item.hasDueElements(item, now) && removesExpired()) {
      elementExpiry.expire(partition, index, hash, item);
    }
    if (stamping) {
      seen = Math.max(seen, partition.changedAt(hash));
    }
    listener.opened(entry);
    return entry;
  }

  /**
   * Makes room before a command builds something much larger than its request. Open entries stay
   * good and their keys are spared, but any address taken from the store must be taken again.
   *
   * @throws StoreException if it cannot fit
   */
  public void reserve(long bytes) {
    if (reclaimer.makeRoom(bytes + headroom) == Reclaimer.Room.FULL
        && (role == Role.MASTER || headroom > 0)) {
      outOfHeadroom = headroom > 0;
      throw new StoreException(StoreException.Reason.OUT_OF_MEMORY);
    }
    if (bytes > LARGE_JOB) {
      store.pool().leaveRoomFor(bytes);
    }
  }

  /**
   * A replay takes whatever memory it needs, unless this is above 0: then {@link #reserve} refuses
   * to leave less.
   */
  public void keepHeadroom(long bytes) {
    headroom = bytes;
    outOfHeadroom = false;
  }

  /** Whether a command has been refused since {@link #keepHeadroom}. */
  public boolean isOutOfHeadroom() {
    return outOfHeadroom;
  }

  /**
   * Looks at a key, whose partition the caller holds, as a snapshot would: expired or not.
   * Snapshots that have yet to save it do so first. The entry is good until the next call, and only
   * to read.
   */
  public Entry inspect(int db, long key, int length, long hash) {
    Partition partition = store.partitions[store.partitionOf(hash)];
    Snapshot.beforeChange(partition.indexes[db], hash);
    inspected.find(partition, partition.indexes[db], key, length, hash);
    return inspected;
  }

  /** Whether no lock is held, no entry is open, and every change has reached the log. */
  public boolean isAtRest() {
    return !locks.holdsAny() && open == 0 && unstamped == 0;
  }

  /** Counts up with every change that a command makes. */
  public long changes() {
    return changes;
  }

  /** Records the log offset of the changes made since the last call, before their locks go. */
  public void stamp(long offset) {
    if (unstamped > LISTED_CHANGES) {
      for (Partition partition : store.partitions) {
        if (locks.holds(partition.number)) {
          partition.setAllChangedAt(offset);
        }
      }
    } else {
      for (int i = 0; i < unstamped; i++) {
        store.partitions[store.partitionOf(changed[i])].setChangedAt(changed[i], offset);
      }
    }
    unstamped = 0;
    see(offset);
  }

  /** Starts a client's command, whose reply depends on nothing yet. */
  public void forgetSeen() {
    seen = 0;
  }

  /** Makes the reply wait for this offset too. */
  public void see(long offset) {
    seen = Math.max(seen, offset);
  }

  /**
   * The offset that must commit before the reply may be sent: the latest change seen since {@link
   * #forgetSeen}.
   */
  public long seen() {
    return seen;
  }

  public long hits() {
    return hits;
  }

  public long misses() {
    return misses;
  }

  /** A replay counts none, as it counts no key. */
  public void countExpiredElements(int count) {
    expiredElements += role == Role.MASTER ? count : 0;
  }

  public long expiredElements() {
    return expiredElements;
  }

  private boolean isExpired(long item) {
    return Item.isExpired(item, now) && role != Role.REPLAY;
  }

  boolean isHidden(long item) {
    return isExpired(item) || (!showsPlaceholders && Item.isPlaceholder(item));
  }

  /** Whether what is past its time goes unasked. If not, it is hidden until a write replaces it. */
  public boolean removesExpired() {
    return role == Role.MASTER && now >= store.expiryHeldUntil;
  }

  boolean removesKeys() {
    return role == Role.MASTER;
  }

  void changed(Entry entry) {
    if (losingElements) {
      return;
    }
    changedQuietly(entry);
    listener.changed(entry);
  }

  void changedQuietly(Entry entry) {
    changes++;
    noteUnstamped(entry.hash());
  }

  /** For changes that nobody need hear of. */
  void countChanges(int count) {
    changes += count;
  }

  void created(Entry entry) {
    listener.created(entry);
  }

  void changedEverything() {
    changes++;
    unstamped = stamping ? LISTED_CHANGES + 1 : 0;
  }

  void lose(Partition partition, Index index, long hash, long item, Loss why) {
    if (index.db != Index.RETIRED) {
      Snapshot.beforeChange(index, hash); // A snapshot must carry the item before its deletion.
      long offset = listener.lost(index.db, Item.key(item), Item.keyLength(item), hash, why);
      noteLoss(partition, hash, offset);
    }
    store.movingKeys.note(index, item, -1);
    partition.remove(index, hash, item);
  }

  /** Returns how many went. Like the loss of a key, it is not the current command's change. */
  int loseElements(Partition partition, Entry entry) {
    long expiredBefore = expiredElements;
    long offset;
    losingElements = true;
    try {
      offset = listener.expireElements(entry);
    } finally {
      losingElements = false;
    }
    if (expiredElements != expiredBefore) {
      noteLoss(partition, entry.hash(), offset);
    }
    return (int) (expiredElements - expiredBefore);
  }

  private void noteLoss(Partition partition, long hash, long offset) {
    if (offset == 0) {
      noteUnstamped(hash);
    } else {
      partition.setChangedAt(hash, offset);
    }
  }

  int openEntries() {
    return open;
  }

  boolean isOpen(long item) {
    for (int i = 0; i < open; i++) {
      if (Item.hasKey(item, entries[i].keyAddress(), entries[i].keyLength())) {
        return true;
      }
    }
    return false;
  }

  void close(Entry entry) {
    if (open > 0 && entries[open - 1].equals(entry)) {
      entries[--open].finish();
    }
  }

  private void noteUnstamped(long hash) {
    if (stamping && unstamped <= LISTED_CHANGES && unstamped++ < LISTED_CHANGES) {
      changed[unstamped - 1] = hash;
    }
  }

  private Entry nextEntry() {
    if (open == entries.length) {
      if (open == Store.MOST_OPEN_KEYS) {
        throw new StoreException(StoreException.Reason.TOO_MANY_KEYS);
      }
      entries = Arrays.copyOf(entries, Math.min(open * 2, Store.MOST_OPEN_KEYS));
    }
    if (entries[open] == null) {
      entries[open] = new Entry(this);
    }
    return entries[open++];
  }
}

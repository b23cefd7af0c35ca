package io.holdfast.node.value.stream;

import static io.holdfast.node.value.stream.Groups.UNKNOWN;

import io.holdfast.node.memory.Blocks;
import io.holdfast.node.memory.Mem;
import io.holdfast.node.store.Entry;
import io.holdfast.node.store.Type;
import java.util.OptionalLong;

/**
 * A reusable view of a stream. A stream is always external, and stays when its last entry goes.
 * Whoever changes one, here or through the views that this hands out, tells its {@link Entry}.
 *
 * <pre>
 * Root: | 0 last id | 16 entries ever added | 24 the header of {@link Entries}
 *       | 56 groups: anchor | 72 highest deleted id |
 * </pre>
 *
 * What an append needs comes first, in the part that is prefetched.
 */
public final class StreamValue {
  private static final int LAST_ID = 0;
  private static final int ADDED = LAST_ID + StreamId.BYTES;
  private static final int ENTRIES = ADDED + Long.BYTES;
  private static final int GROUPS = ENTRIES + Entries.HEADER_BYTES;
  private static final int HIGHEST_DELETED = GROUPS + RecordTree.ANCHOR_BYTES;
  private static final int ROOT_BYTES = HIGHEST_DELETED + StreamId.BYTES;

  private final Blocks blocks = new Blocks();
  private final Entries entries = new Entries(blocks);
  private final Groups groups = new Groups(blocks);
  private final StreamId lastId = new StreamId();
  private final StreamId highestDeleted = new StreamId();
  private final StreamId firstId = new StreamId();
  private long root;

  /** Shows the stream that a key holds. Call it again after anything that may move blocks. */
  public StreamValue at(Entry key) {
    root = blocks.at(key.blocks()).address(Blocks.ROOT);
    entries.at(root + ENTRIES);
    groups.at(Blocks.ROOT, root + GROUPS);
    return this;
  }

  /** Gives a key an empty stream, and shows it. */
  public StreamValue create(Entry key) {
    Blocks draft = key.draft();
    Mem.fill(draft.address(draft.allocate(ROOT_BYTES)), ROOT_BYTES, 0);
    key.install(Type.STREAM, Entry.NEVER);
    return at(key);
  }

  public Entries entries() {
    return entries;
  }

  public Groups groups() {
    return groups;
  }

  /** Every id that is given from here on is above this one. */
  public StreamId lastId() {
    return lastId.load(root + LAST_ID);
  }

  /** Of the entries that were deleted by id. Trimming does not count. */
  public StreamId highestDeleted() {
    return highestDeleted.load(root + HIGHEST_DELETED);
  }

  public long added() {
    return Mem.getLong(root + ADDED);
  }

  /** The id of the first entry, or 0-0. This moves the cursor of {@link #entries}. */
  public StreamId firstId() {
    return entries.first() ? firstId.set(entries.id()) : firstId.set(0, 0);
  }

  /** Adds an entry, whose id must be above {@link #lastId}. */
  public void append(StreamId id, Fields fields) {
    entries.append(id, fields);
    id.store(root + LAST_ID);
    Mem.putLong(root + ADDED, added() + 1);
  }

  /** Returns whether there was such an entry. */
  public boolean delete(StreamId id) {
    if (!entries.find(id)) {
      return false;
    }
    entries.remove();
    if (id.compareAt(root + HIGHEST_DELETED) > 0) {
      id.store(root + HIGHEST_DELETED);
    }
    return true;
  }

  /** Sets what the stream knows of its past. No entry may be above {@code last}. */
  public void setHistory(StreamId last, StreamId deleted, long added) {
    entries.rewindTo(last);
    last.store(root + LAST_ID);
    deleted.store(root + HIGHEST_DELETED);
    Mem.putLong(root + ADDED, added);
  }

  /**
   * Moves the group on show on to the next entry that it has not been given.
   *
   * @param first the stream's {@link #firstId}
   */
  public void advanceGroup(StreamId delivered, StreamId first) {
    long read = groups.entriesRead();
    if (isCountExact() && groups.lastDelivered().compare(first) >= 0) {
      read++;
    } else if (added() != 0) {
      read = addedUpTo(delivered, first);
    }
    groups.setPosition(delivered, read);
  }

  /** How many entries the group on show has yet to be given, if that can be told. */
  public OptionalLong lag() {
    if (added() == 0) {
      return OptionalLong.of(0);
    }
    long read =
        isCountExact() ? groups.entriesRead() : addedUpTo(groups.lastDelivered(), firstId());
    return read == UNKNOWN ? OptionalLong.empty() : OptionalLong.of(added() - read);
  }

  /** Whether the group's count is known, and nothing after its place was deleted. */
  private boolean isCountExact() {
    StreamId place = groups.lastDelivered();
    return groups.entriesRead() != UNKNOWN
        && (entries.length() == 0
            || highestDeleted().isZero()
            || place.compare(highestDeleted) > 0);
  }

  /** How many entries were ever added up to an id. That is evident only at the stream's ends. */
  private long addedUpTo(StreamId id, StreamId first) {
    int toLast = id.compare(lastId());
    if (toLast <= 0 && entries.length() == 0) {
      return added();
    } else if (!id.isZero() && id.compare(highestDeleted()) < 0) {
      return UNKNOWN;
    } else if (toLast == 0) {
      return added();
    }
    boolean hasGaps = !highestDeleted().isZero() && highestDeleted.compare(first) >= 0;
    int toFirst = id.compare(first);
    if (toLast > 0 || hasGaps || toFirst > 0) {
      return UNKNOWN;
    }
    return added() - entries.length() + (toFirst == 0 ? 1 : 0);
  }
}

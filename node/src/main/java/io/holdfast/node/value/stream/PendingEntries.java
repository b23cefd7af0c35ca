package io.holdfast.node.value.stream;

import io.holdfast.node.memory.Blocks;
import io.holdfast.node.memory.Mem;

/**
 * The entries that a group has delivered and that nobody has acknowledged, with a cursor on one.
 * Each has a record in the group's tree, and its id in its owner's, so that either can be listed
 * without the other's. "The consumer" is the one that the group's {@link Consumers} shows.
 *
 * <pre>
 * Record: | 0 id | 16 delivered at | 24 deliveries | 32 owner: 4 |
 * </pre>
 */
public final class PendingEntries {
  /** The most memory that one takes, in nodes that are half full. */
  public static final int MOST_BYTES = 112;

  private static final int DELIVERED_AT = StreamId.BYTES;
  private static final int DELIVERIES = DELIVERED_AT + Long.BYTES;
  private static final int OWNER = DELIVERIES + Long.BYTES;

  private final IdTree all;
  private final Consumers consumers;

  /** For an entry's owner, so that the consumer stays on show. */
  private final Consumers owners;

  private final StreamId id = new StreamId();
  private long record;

  PendingEntries(Blocks blocks, Consumers consumers) {
    this.all = new IdTree(blocks, OWNER + Integer.BYTES);
    this.consumers = consumers;
    this.owners = new Consumers(blocks);
  }

  public long count() {
    return all.size();
  }

  public boolean find(StreamId sought) {
    return showIf(all.seek(sought).search());
  }

  /** Moves to the first entry from this id on: of the whole group, or only of the consumer. */
  public boolean seek(StreamId from, boolean ownedOnly) {
    return ownedOnly
        ? showOwnedIf(consumers.owned.seek(from).searchCeiling())
        : showIf(all.seek(from).searchCeiling());
  }

  public boolean first(boolean ownedOnly) {
    return ownedOnly ? showOwnedIf(consumers.owned.first()) : showIf(all.first());
  }

  public boolean next(boolean ownedOnly) {
    return ownedOnly ? showOwnedIf(consumers.owned.step(true)) : showIf(all.step(true));
  }

  public boolean last() {
    return showIf(all.last());
  }

  public StreamId id() {
    return id.load(record);
  }

  public long deliveredAt() {
    return Mem.getLong(record + DELIVERED_AT);
  }

  public long deliveries() {
    return Mem.getLong(record + DELIVERIES);
  }

  /** A view that shows the entry's owner, and cannot list others. */
  public Consumers owner() {
    owners.show(Mem.getInt(record + OWNER));
    return owners;
  }

  /** Makes an entry pending for the consumer, whether or not it was for anyone. */
  public void assign(StreamId entry, long deliveredAt, long deliveries) {
    boolean wasPending = find(entry);
    if (!wasPending || Mem.getInt(record + OWNER) != consumers.handle()) {
      if (wasPending) {
        disown();
      } else {
        record = all.insert();
      }
      Mem.putInt(record + OWNER, consumers.handle());
      consumers.owned.seek(entry).search();
      consumers.owned.insert();
    }
    Mem.putLong(record + DELIVERED_AT, deliveredAt);
    Mem.putLong(record + DELIVERIES, deliveries);
  }

  /** Returns whether the entry was pending. */
  public boolean remove(StreamId entry) {
    if (!find(entry)) {
      return false;
    }
    disown();
    all.remove();
    return true;
  }

  /**
   * Removes all that the consumer owns.
   *
   * @param step called for each
   */
  public void removeOwned(Runnable step) {
    for (boolean more = first(true); more; more = next(true)) {
      all.remove();
      step.run();
    }
    consumers.owned.clear();
  }

  /** Returns to a bookmark in the consumer's own tree. */
  void resumeOwned(long bookmark) {
    seek(id.load(consumers.owned.recordAt(bookmark)), true);
  }

  void at(int group, long anchor) {
    all.at(group, anchor);
  }

  void clear() {
    all.clear();
  }

  private void disown() {
    IdTree owned = owner().owned;
    owned.seek(id()).search();
    owned.remove();
  }

  private boolean showOwnedIf(boolean found) {
    return found && find(id.load(consumers.owned.record()));
  }

  private boolean showIf(boolean found) {
    if (found) {
      record = all.record();
    }
    return found;
  }
}

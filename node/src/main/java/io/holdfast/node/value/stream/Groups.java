package io.holdfast.node.value.stream;

import io.holdfast.node.memory.Blocks;
import io.holdfast.node.memory.Mem;

/**
 * A stream's consumer groups.
 *
 * <pre>
 * Fields: | last delivered id: 16 | entries read: 8 | consumers: anchor | pending entries: anchor |
 * </pre>
 */
public final class Groups extends Roster {
  /** A count of entries that cannot be told. */
  public static final long UNKNOWN = -1;

  private static final int LAST_DELIVERED = FIELDS;
  private static final int ENTRIES_READ = LAST_DELIVERED + StreamId.BYTES;
  private static final int CONSUMERS = ENTRIES_READ + Long.BYTES;
  private static final int PENDING = CONSUMERS + RecordTree.ANCHOR_BYTES;
  private static final int END = PENDING + RecordTree.ANCHOR_BYTES;

  private final Consumers consumers;
  private final PendingEntries pending;
  private final StreamId lastDelivered = new StreamId();

  Groups(Blocks blocks) {
    super(blocks, END);
    consumers = new Consumers(blocks);
    pending = new PendingEntries(blocks, consumers);
  }

  public StreamId lastDelivered() {
    return lastDelivered.load(member() + LAST_DELIVERED);
  }

  /** How many entries were added up to the last delivered one, or {@link #UNKNOWN}. */
  public long entriesRead() {
    return Mem.getLong(member() + ENTRIES_READ);
  }

  public void setPosition(StreamId delivered, long entriesRead) {
    delivered.store(member() + LAST_DELIVERED);
    Mem.putLong(member() + ENTRIES_READ, entriesRead);
  }

  /** Those of the group on show. */
  public Consumers consumers() {
    return consumers;
  }

  public PendingEntries pending() {
    return pending;
  }

  @Override
  void enterMember() {
    consumers.at(handle(), member() + CONSUMERS);
    pending.at(handle(), member() + PENDING);
  }

  @Override
  void releaseMember() {
    consumers.clear();
    pending.clear();
  }
}

package io.holdfast.node.value.stream;

import io.holdfast.node.memory.Blocks;
import io.holdfast.node.memory.Mem;

/**
 * A group's consumers. Before one is removed, {@link PendingEntries#removeOwned} must be called.
 *
 * <pre>
 * Fields: | seen at: 8 | active at: 8 | the ids of its pending entries: anchor |
 * </pre>
 */
public final class Consumers extends Roster {
  /** The {@link #activeAt} of a consumer that has been given nothing. */
  public static final long NEVER = -1;

  private static final int SEEN_AT = FIELDS;
  private static final int ACTIVE_AT = SEEN_AT + Long.BYTES;
  private static final int OWNED = ACTIVE_AT + Long.BYTES;
  private static final int END = OWNED + RecordTree.ANCHOR_BYTES;

  final IdTree owned;

  Consumers(Blocks blocks) {
    super(blocks, END);
    owned = new IdTree(blocks, StreamId.BYTES);
  }

  /** When it last tried to read or claim. */
  public long seenAt() {
    return Mem.getLong(member() + SEEN_AT);
  }

  /** When it last got an entry that way. */
  public long activeAt() {
    return Mem.getLong(member() + ACTIVE_AT);
  }

  public void setTimes(long seenAt, long activeAt) {
    Mem.putLong(member() + SEEN_AT, seenAt);
    Mem.putLong(member() + ACTIVE_AT, activeAt);
  }

  public long pendingCount() {
    return owned.size();
  }

  @Override
  void enterMember() {
    owned.at(handle(), member() + OWNED);
  }

  @Override
  void releaseMember() {
    owned.clear();
  }
}

package io.holdfast.node.value;

import io.holdfast.node.rdb.DumpPayload;
import io.holdfast.node.rdb.RdbType;
import io.holdfast.node.rdb.ValueVisitor;
import io.holdfast.node.store.Entry;
import io.holdfast.node.store.Snapshot;

/**
 * All that the node needs of one type of value, apart from its commands. The store moves, copies,
 * measures, evicts and frees a value without asking its type.
 *
 * <p>An instance may keep reusable views, so it is for one thread at a time. An entry that it is
 * given holds a value of its type, unless the method says otherwise.
 *
 * <p>{@link #rebuild} and {@link #digest} go a part at a time. The first part's cursor is 0, and
 * each returns the cursor of the next or {@link Snapshot#DONE}. Between parts the value does not
 * change, though its blocks may move and the instance may be used for other values.
 */
public interface ValueType {
  /** Whom a change to a key wakes, among the clients that are blocked on it. */
  enum Waking {
    /** No command waits for this type. */
    NOBODY,
    /** The client that has waited longest, and then the next when that one leaves. */
    IN_TURN,
    /** Every client, since what one reads is still there for the others. */
    ALL
  }

  /** What OBJECT ENCODING answers: Redis's name for the nearest form to the value's own. */
  String encoding(Entry entry);

  Waking waking();

  /**
   * Gives commands that make the value at an absent key, for snapshots, full syncs and slot moves.
   * They are stored, so every later release must take them.
   */
  long rebuild(Entry entry, long cursor, Recipe out);

  /** Lists everything on which two nodes must agree, and nothing that depends on the layout. */
  long digest(Entry entry, long cursor, Fingerprint out);

  /** Gives the whole value, from {@code begin} to {@code end}, for DUMP. */
  void dump(Entry entry, ValueVisitor out);

  /** Whether a payload of that kind becomes a value of this type. */
  boolean restores(RdbType kind);

  /** About the memory that a payload's value will take, and rather more than less. */
  long bytesToRestore(DumpPayload.Summary payload);

  /**
   * Returns what builds a payload's value at a key that is absent. The payload is sound, and room
   * has been made for it.
   */
  ValueBuilder restore(Entry absent, DumpPayload.Summary payload);
}

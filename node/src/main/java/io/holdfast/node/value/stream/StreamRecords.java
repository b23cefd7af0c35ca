package io.holdfast.node.value.stream;

import io.holdfast.node.store.Snapshot;
import io.holdfast.node.value.Elements;

/**
 * Lists a stream as records, a part at a time, for snapshots and digests. {@value #COMMAND} takes
 * the records of a part as its words. They are stored, so a kind of record never changes.
 *
 * <pre>
 * ENTRY     id, number of fields, (name, value)*
 * HISTORY   last id, highest deleted id, entries ever added       after all the entries
 * GROUP     name, last delivered id, entries read
 * CONSUMER  name, seen at, active at                              of the latest group
 * PENDING   id, delivered at, deliveries                          of the latest consumer
 * </pre>
 *
 * Each starts with its number, and an id is two signed numbers. A part that starts within a group
 * or a consumer repeats its record.
 */
public final class StreamRecords {
  public static final String COMMAND = "HF.STREAM";

  public static final int ENTRY = 0;
  public static final int HISTORY = 1;
  public static final int GROUP = 2;
  public static final int CONSUMER = 3;
  public static final int PENDING = 4;

  /** About the least that a record takes. */
  private static final int RECORD_BYTES = 32;

  private final StreamValue stream;
  private final Groups groups;
  private final Consumers consumers;
  private final PendingEntries pending;

  /** How many records must follow before the part may end, so that repeated names stay cheap. */
  private long owed;

  StreamRecords(StreamValue stream) {
    this.stream = stream;
    this.groups = stream.groups();
    this.consumers = groups.consumers();
    this.pending = groups.pending();
  }

  /** A cursor is the kind of the next record, above a bookmark or a handle. */
  long list(long cursor, Elements out) {
    int kind = (int) (cursor >>> RecordTree.BOOKMARK_BITS);
    long place = cursor & ((1L << RecordTree.BOOKMARK_BITS) - 1);
    owed = 0;
    if (kind == ENTRY) {
      return listEntries(place, out);
    } else if (kind == GROUP) {
      groups.resumeAt((int) place);
    } else {
      int consumer = kind == CONSUMER ? (int) place : consumers.owned.ownerAt(place);
      groups.resumeAt(consumers.ownerOf(consumer));
      consumers.resumeAt(consumer);
      if (kind == PENDING) {
        pending.resumeOwned(place);
      }
    }
    owed =
        2L + (groups.nameLength() + (kind == PENDING ? consumers.nameLength() : 0)) / RECORD_BYTES;
    return listGroups(kind, out);
  }

  private long listEntries(long bookmark, Elements out) {
    Entries entries = stream.entries();
    if (bookmark != 0) {
      entries.resume(bookmark);
    }
    for (boolean more = bookmark != 0 || entries.first(); more; ) {
      out.number(ENTRY);
      write(entries.id(), out);
      FieldReader fields = entries.fields();
      out.number(fields.remaining());
      while (fields.next()) {
        out.bytes(fields.name(), fields.nameLength());
        out.bytes(fields.value(), fields.valueLength());
      }
      out.endElement();
      more = entries.step(true);
      if (more && out.isFull()) {
        return cursor(ENTRY, entries.bookmark());
      }
    }
    out.number(HISTORY);
    write(stream.lastId(), out);
    write(stream.highestDeleted(), out);
    out.number(stream.added());
    out.endElement();
    return groups.first() ? listGroups(GROUP, out) : Snapshot.DONE;
  }

  /** Goes on from the group on show, and from its consumer or pending entry if the kind says so. */
  private long listGroups(int resumedKind, Elements out) {
    for (int kind = resumedKind; ; kind = GROUP) {
      out.number(GROUP);
      out.bytes(groups.name(), groups.nameLength());
      write(groups.lastDelivered(), out);
      out.number(groups.entriesRead());
      out.endElement();
      for (boolean more = kind != GROUP || consumers.first(); more; more = consumers.next()) {
        long next =
            mayEnd(out) ? cursor(CONSUMER, consumers.handle()) : listConsumer(kind == PENDING, out);
        if (next != Snapshot.DONE) {
          return next;
        }
        kind = CONSUMER;
      }
      if (!groups.next()) {
        return Snapshot.DONE;
      } else if (mayEnd(out)) {
        return cursor(GROUP, groups.handle());
      }
    }
  }

  private long listConsumer(boolean resumed, Elements out) {
    out.number(CONSUMER);
    out.bytes(consumers.name(), consumers.nameLength());
    end(consumers.seenAt(), consumers.activeAt(), out);
    for (boolean more = resumed || pending.first(true); more; more = pending.next(true)) {
      if (mayEnd(out)) {
        return cursor(PENDING, consumers.owned.bookmark());
      }
      out.number(PENDING);
      write(pending.id(), out);
      end(pending.deliveredAt(), pending.deliveries(), out);
    }
    return Snapshot.DONE;
  }

  private boolean mayEnd(Elements out) {
    return --owed < 0 && out.isFull();
  }

  private static long cursor(int kind, long place) {
    return (long) kind << RecordTree.BOOKMARK_BITS | place;
  }

  private static void write(StreamId id, Elements out) {
    out.number(id.millis());
    out.number(id.sequence());
  }

  private static void end(long first, long second, Elements out) {
    out.number(first);
    out.number(second);
    out.endElement();
  }
}

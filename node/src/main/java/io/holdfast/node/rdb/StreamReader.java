package io.holdfast.node.rdb;

import static io.holdfast.node.rdb.ValueVisitor.NONE;

/**
 * Reads a stream in any of its five layouts, whose type codes ascend.
 *
 * <pre>
 * stream    nodes, length, last id, [2: first id, highest deleted id, entries added], groups,
 *           [4: idempotent producers]
 * node      a base id, and a listpack: live count, deleted count, field count, names, 0, entries
 * entry     flags, its id less the base, values or else (field count, (name, value)*), its size
 * group     name, last id, [2: entries read], pending entries, consumers, [5: released ids]
 * pending   id, delivery time, deliveries
 * consumer  name, seen time, [3: active time], the ids that it owns
 * </pre>
 */
final class StreamReader implements AutoCloseable {
  static final int ID_BYTES = 16;

  // A pending entry, as it is held until its owner is known.
  private static final int MILLIS = 0;
  private static final int SEQUENCE = 8;
  private static final int DELIVERED_AT = 16;
  private static final int DELIVERIES = 24;
  private static final int OWNER = 32;
  private static final int PENDING_BYTES = 40;

  private final RdbInput in;
  private final ValueVisitor visitor;
  private final Scratch node;
  private final Scratch name;
  private final Scratch value;
  private final Scratch pending = new Scratch();
  private final Listpack entries;
  private final Listpack sharedNames;

  private int layout;
  private long length;
  private long firstMillis;
  private long firstSequence;
  private long lastMillis;
  private long lastSequence;

  StreamReader(RdbInput in, ValueVisitor visitor, Scratch node, Scratch name, Scratch value) {
    this.in = in;
    this.visitor = visitor;
    this.node = node;
    this.name = name;
    this.value = value;
    entries = new Listpack(in);
    sharedNames = new Listpack(in);
  }

  static int compare(long millis, long sequence, long otherMillis, long otherSequence) {
    int order = Long.compareUnsigned(millis, otherMillis);
    return order != 0 ? order : Long.compareUnsigned(sequence, otherSequence);
  }

  void read(int code) {
    layout = code;
    length = 0;
    lastMillis = 0;
    lastSequence = 0;
    visitor.begin(RdbType.STREAM);
    for (long left = in.count(); left > 0; left--) {
      readNode();
    }
    readInfo();
    for (long left = in.count(); left > 0; left--) {
      readGroup();
    }
    if (layout >= Codes.REDIS_STREAM_4) {
      readProducers();
    }
  }

  private void readNode() {
    Slice base = in.string(name);
    check(base.length() == ID_BYTES, "has a node with a malformed id");
    long baseMillis = Long.reverseBytes(base.segment().get(Scratch.LONG, base.offset()));
    long baseSequence = Long.reverseBytes(base.segment().get(Scratch.LONG, base.offset() + 8));
    Slice packed = in.string(node);
    entries.open(packed);
    sharedNames.open(packed);
    long live = entries.integer();
    entries.integer(); // How many are deleted, which their flags also say.
    int sharedCount = fieldCount();
    int namesAt = entries.position();
    skip(sharedCount);
    check(entries.integer() == 0, "has a node with a malformed header");
    long before = length;
    while (entries.hasNext()) {
      sharedNames.seek(namesAt);
      readEntry(baseMillis, baseSequence, sharedCount);
    }
    check(length - before == live, "has a node that miscounts its entries");
  }

  private void readEntry(long baseMillis, long baseSequence, int sharedCount) {
    long flags = entries.integer();
    long millis = baseMillis + entries.integer();
    long sequence = baseSequence + entries.integer();
    boolean shared = (flags & Codes.ENTRY_SAME_FIELDS) != 0;
    int fields = shared ? sharedCount : fieldCount();
    if ((flags & Codes.ENTRY_DELETED) != 0) {
      skip(shared ? fields : 2L * fields);
    } else {
      advanceTo(millis, sequence);
      visitor.entry(millis, sequence, fields);
      Listpack names = shared ? sharedNames : entries;
      for (int i = 0; i < fields; i++) {
        visitor.field(names.string(name), entries.string(value), NONE);
      }
    }
    check(entries.integer() == entrySize(fields, shared), "has an entry of the wrong size");
  }

  /** How many listpack elements an entry has, without the last, which holds this number. */
  static long entrySize(int fields, boolean shared) {
    return shared ? 3L + fields : 4 + 2L * fields;
  }

  private int fieldCount() {
    long count = entries.integer();
    check(count > 0 && count <= entries.remaining(), "has an impossible count of fields");
    return (int) count;
  }

  private void skip(long elements) {
    for (long i = 0; i < elements; i++) {
      entries.step();
    }
  }

  private void advanceTo(long millis, long sequence) {
    check(compare(millis, sequence, lastMillis, lastSequence) > 0, "has ids out of order");
    lastMillis = millis;
    lastSequence = sequence;
    if (length++ == 0) {
      firstMillis = millis;
      firstSequence = sequence;
    }
  }

  private void readInfo() {
    check(in.count() == length, "is not of its stated length");
    long millis = in.number();
    long sequence = in.number();
    check(compare(millis, sequence, lastMillis, lastSequence) >= 0, "has ids past its last id");
    lastMillis = millis;
    lastSequence = sequence;
    if (layout < Codes.STREAM_2) {
      visitor.streamInfo(millis, sequence, 0, 0, length);
      return;
    }
    in.number(); // The first id, which the entries also give.
    in.number();
    long deletedMillis = in.number();
    long deletedSequence = in.number();
    long added = in.count();
    check(added >= length, "has more entries than were ever added");
    visitor.streamInfo(millis, sequence, deletedMillis, deletedSequence, added);
  }

  private void readGroup() {
    Slice group = in.string(name);
    long millis = in.number();
    long sequence = in.number();
    long read = layout < Codes.STREAM_2 ? deduceEntriesRead(millis, sequence) : in.number();
    check(read >= NONE, "has a group that has read a negative number of entries");
    visitor.group(group, millis, sequence, read);
    readPending();
    long consumers = in.count();
    for (long consumer = 0; consumer < consumers; consumer++) {
      readConsumer(consumer);
    }
    if (layout >= Codes.REDIS_STREAM_5 && in.count() > 0) {
      throw in.unsupported("a stream entry that XNACK released and no consumer has claimed");
    }
    for (long at = 0; at < pending.size(); at += PENDING_BYTES) {
      long owner = pending.longAt(at + OWNER);
      check(owner != NONE, "has a pending entry that no consumer owns");
      visitor.pending(
          pending.longAt(at + MILLIS),
          pending.longAt(at + SEQUENCE),
          (int) owner,
          pending.longAt(at + DELIVERED_AT),
          pending.longAt(at + DELIVERIES));
    }
  }

  /** The first layout has no such count, but it is evident for a group at either end. */
  private long deduceEntriesRead(long millis, long sequence) {
    if (length == 0 || (millis == lastMillis && sequence == lastSequence)) {
      return length;
    }
    int order = compare(millis, sequence, firstMillis, firstSequence);
    return order < 0 ? 0 : order == 0 ? 1 : NONE;
  }

  private void readPending() {
    pending.clear();
    for (long left = in.count(); left > 0; left--) {
      long millis = in.bigEndian(Long.BYTES);
      long sequence = in.bigEndian(Long.BYTES);
      check(
          pending.size() == 0 || compareTo(millis, sequence, pending.size() - PENDING_BYTES) > 0,
          "has pending entries out of order");
      pending.putLong(millis);
      pending.putLong(sequence);
      pending.putLong(in.time());
      pending.putLong(in.count());
      pending.putLong(NONE);
    }
  }

  private void readConsumer(long place) {
    Slice consumer = in.string(name);
    long seenAt = in.time();
    visitor.consumer(consumer, seenAt, layout < Codes.STREAM_3 ? seenAt : in.time());
    for (long left = in.count(); left > 0; left--) {
      long at = findPending(in.bigEndian(Long.BYTES), in.bigEndian(Long.BYTES));
      check(pending.longAt(at + OWNER) == NONE, "has a pending entry that is owned twice");
      pending.setLong(at + OWNER, place);
    }
  }

  private long findPending(long millis, long sequence) {
    long low = 0;
    long high = pending.size() / PENDING_BYTES;
    while (low < high) {
      long middle = (low + high) >>> 1;
      int order = compareTo(millis, sequence, middle * PENDING_BYTES);
      if (order == 0) {
        return middle * PENDING_BYTES;
      } else if (order < 0) {
        high = middle;
      } else {
        low = middle + 1;
      }
    }
    throw in.damaged("a stream has a consumer that owns an entry which is not pending");
  }

  private int compareTo(long millis, long sequence, long at) {
    return compare(millis, sequence, pending.longAt(at + MILLIS), pending.longAt(at + SEQUENCE));
  }

  /**
   * Two settings, the producers, and two counters. Every stream of Redis 8.6 and later has them.
   */
  private void readProducers() {
    in.number();
    in.number();
    if (in.count() > 0) {
      throw in.unsupported("a stream with idempotent producers (XADD IDMP)");
    }
    in.number();
    in.number();
  }

  private void check(boolean sound, String fault) {
    if (!sound) {
      throw in.damaged("a stream " + fault);
    }
  }

  @Override
  public void close() {
    pending.close();
  }
}

package io.holdfast.node.value.stream;

import io.holdfast.node.rdb.DumpPayload;
import io.holdfast.node.rdb.RdbType;
import io.holdfast.node.rdb.Slice;
import io.holdfast.node.rdb.ValueVisitor;
import io.holdfast.node.store.Entry;
import io.holdfast.node.value.Fingerprint;
import io.holdfast.node.value.Recipe;
import io.holdfast.node.value.ValueBuilder;
import io.holdfast.node.value.ValueType;
import java.util.HashMap;
import java.util.Map;

/** A stream is rebuilt from its {@link StreamRecords}. */
public final class StreamType implements ValueType {
  /** About what an entry takes beyond its bytes, with a share of its chunk. */
  private static final int ENTRY_OVERHEAD = 24;

  private static final int EMPTY_BYTES = 512;

  /** A group or a consumer, with the smallest nodes of its trees. */
  private static final int READER_OVERHEAD = 256;

  private final StreamValue stream = new StreamValue();
  private final StreamRecords records = new StreamRecords(stream);
  private final Slice name = new Slice();
  private final Slice value = new Slice();

  @Override
  public String encoding(Entry entry) {
    return "stream";
  }

  @Override
  public Waking waking() {
    return Waking.ALL;
  }

  @Override
  public long rebuild(Entry entry, long cursor, Recipe out) {
    out.command(StreamRecords.COMMAND);
    stream.at(entry);
    return records.list(cursor, out);
  }

  @Override
  public long digest(Entry entry, long cursor, Fingerprint out) {
    out.ordered(1);
    stream.at(entry);
    return records.list(cursor, out);
  }

  @Override
  public void dump(Entry entry, ValueVisitor out) {
    out.begin(RdbType.STREAM);
    Entries entries = stream.at(entry).entries();
    for (boolean more = entries.first(); more; more = entries.step(true)) {
      FieldReader fields = entries.fields();
      out.entry(entries.id().millis(), entries.id().sequence(), fields.remaining());
      while (fields.next()) {
        name.set(fields.name(), fields.nameLength());
        out.field(name, value.set(fields.value(), fields.valueLength()), ValueVisitor.NONE);
      }
    }
    StreamId last = stream.lastId();
    StreamId deleted = stream.highestDeleted();
    out.streamInfo(
        last.millis(), last.sequence(), deleted.millis(), deleted.sequence(), stream.added());
    for (boolean more = stream.groups().first(); more; more = stream.groups().next()) {
      dumpGroup(stream.groups(), out);
    }
    out.end();
  }

  @Override
  public boolean restores(RdbType kind) {
    return kind == RdbType.STREAM;
  }

  @Override
  public long bytesToRestore(DumpPayload.Summary payload) {
    return EMPTY_BYTES
        + payload.bytes()
        + payload.elements() * ENTRY_OVERHEAD
        + payload.readers() * READER_OVERHEAD
        + payload.pending() * PendingEntries.MOST_BYTES;
  }

  @Override
  public ValueBuilder restore(Entry absent, DumpPayload.Summary payload) {
    return new StreamBuilder(stream.create(absent));
  }

  private void dumpGroup(Groups group, ValueVisitor out) {
    StreamId last = group.lastDelivered();
    name.set(group.name(), group.nameLength());
    out.group(name, last.millis(), last.sequence(), group.entriesRead());
    Map<Integer, Integer> places = new HashMap<>();
    Consumers consumers = group.consumers();
    for (boolean more = consumers.first(); more; more = consumers.next()) {
      places.put(consumers.handle(), places.size());
      name.set(consumers.name(), consumers.nameLength());
      out.consumer(name, consumers.seenAt(), consumers.activeAt());
    }
    PendingEntries pending = group.pending();
    for (boolean more = pending.first(false); more; more = pending.next(false)) {
      StreamId id = pending.id();
      int owner = places.getOrDefault(pending.owner().handle(), -1);
      out.pending(id.millis(), id.sequence(), owner, pending.deliveredAt(), pending.deliveries());
    }
  }
}

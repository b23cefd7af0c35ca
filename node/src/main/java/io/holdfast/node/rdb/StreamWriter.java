package io.holdfast.node.rdb;

import java.util.ArrayList;
import java.util.List;

/**
 * Writes a stream in the third layout of {@link StreamReader}, the first to hold all that {@code
 * XINFO} shows. A server keeps the nodes as they are, so they have the size that it would give
 * them.
 */
final class StreamWriter implements AutoCloseable {
  private static final int NODE_ENTRIES = 100;
  private static final int NODE_BYTES = 4096;

  private record Consumer(Slice name, long seenAt, long activeAt, Scratch owned) {}

  private final RdbOutput out;

  // The entry in hand, as listpack elements for each of its two forms.
  private final Scratch names = new Scratch();
  private final Scratch values = new Scratch();
  private final Scratch pairs = new Scratch();
  private long millis;
  private long sequence;
  private int fields;
  private int fieldsDue;

  // The node in hand.
  private final Scratch header = new Scratch();
  private final Scratch sharedNames = new Scratch();
  private final Scratch body = new Scratch();
  private long baseMillis;
  private long baseSequence;
  private int sharedCount;
  private int nodeEntries;
  private long nodeElements;

  private long nodesAt;
  private long nodes;
  private long length;
  private long firstMillis;
  private long firstSequence;

  private final List<Consumer> consumers = new ArrayList<>();
  private long groupsAt;
  private long groups;
  private long pendingAt;
  private long pending;

  StreamWriter(RdbOutput out) {
    this.out = out;
  }

  void begin() {
    out.require(RdbVersion.LAST_SHARED);
    nodesAt = out.blankCount();
    nodes = 0;
    length = 0;
    firstMillis = 0;
    firstSequence = 0;
    groupsAt = ValueVisitor.NONE;
    groups = 0;
  }

  void entry(long millis, long sequence, int fields) {
    checkEntryComplete();
    if (fields < 1 || (length > 0 && !followsLast(millis, sequence))) {
      throw new IllegalArgumentException("an entry needs a field, and an id above the last");
    }
    if (length++ == 0) {
      firstMillis = millis;
      firstSequence = sequence;
    }
    this.millis = millis;
    this.sequence = sequence;
    this.fields = fields;
    fieldsDue = fields;
    names.clear();
    values.clear();
    pairs.clear();
  }

  private boolean followsLast(long nextMillis, long nextSequence) {
    return StreamReader.compare(nextMillis, nextSequence, millis, sequence) > 0;
  }

  private void checkEntryComplete() {
    if (fieldsDue != 0) {
      throw new IllegalStateException("an entry was not given its " + fields + " fields");
    }
  }

  void field(Slice name, Slice value) {
    Listpack.append(names, name);
    Listpack.append(values, value);
    Listpack.append(pairs, name);
    Listpack.append(pairs, value);
    if (--fieldsDue == 0) {
      addEntry();
    }
  }

  private void addEntry() {
    if (nodeEntries == NODE_ENTRIES || body.size() + pairs.size() > NODE_BYTES) {
      writeNode();
    }
    if (nodeEntries++ == 0) {
      baseMillis = millis;
      baseSequence = sequence;
      sharedCount = fields;
      sharedNames.put(names);
      nodeElements = 4L + fields;
    }
    boolean shared = names.slice().matches(sharedNames.segment(), 0, sharedNames.size());
    Listpack.append(body, shared ? Codes.ENTRY_SAME_FIELDS : 0);
    Listpack.append(body, millis - baseMillis);
    Listpack.append(body, sequence - baseSequence);
    if (!shared) {
      Listpack.append(body, fields);
    }
    body.put(shared ? values : pairs);
    long size = StreamReader.entrySize(fields, shared);
    Listpack.append(body, size);
    nodeElements += size + 1;
  }

  private void writeNode() {
    if (nodeEntries == 0) {
      return;
    }
    Listpack.append(header, nodeEntries);
    Listpack.append(header, 0);
    Listpack.append(header, sharedCount);
    header.put(sharedNames);
    Listpack.append(header, 0);
    body.put(Packed.END);
    long size = Listpack.HEADER_BYTES + header.size() + body.size();

    out.number(StreamReader.ID_BYTES);
    out.streamId(baseMillis, baseSequence);
    out.number(size);
    out.littleEndian(size, Integer.BYTES);
    out.littleEndian(Math.min(nodeElements, Listpack.MANY), Short.BYTES);
    out.bytes(header.slice());
    out.bytes(body.slice());

    nodes++;
    nodeEntries = 0;
    header.clear();
    sharedNames.clear();
    body.clear();
  }

  void info(
      long lastMillis, long lastSequence, long deletedMillis, long deletedSequence, long added) {
    checkEntryComplete();
    writeNode();
    out.fillCount(nodesAt, nodes);
    out.number(length);
    out.number(lastMillis);
    out.number(lastSequence);
    out.number(firstMillis);
    out.number(firstSequence);
    out.number(deletedMillis);
    out.number(deletedSequence);
    out.number(added);
    groupsAt = out.blankCount();
  }

  void group(Slice name, long lastMillis, long lastSequence, long entriesRead) {
    endGroup();
    groups++;
    out.string(name);
    out.number(lastMillis);
    out.number(lastSequence);
    out.number(entriesRead);
    pendingAt = out.blankCount();
    pending = 0;
  }

  void consumer(Slice name, long seenAt, long activeAt) {
    consumers.add(new Consumer(Slice.of(name.toBytes()), seenAt, activeAt, new Scratch()));
  }

  void pending(long millis, long sequence, int consumer, long deliveredAt, long deliveries) {
    Scratch owned = consumers.get(consumer).owned();
    owned.putBigEndian(millis, Long.BYTES);
    owned.putBigEndian(sequence, Long.BYTES);
    out.streamId(millis, sequence);
    out.time(deliveredAt);
    out.number(deliveries);
    pending++;
  }

  private void endGroup() {
    if (groupsAt == ValueVisitor.NONE) {
      throw new IllegalStateException("a stream was not given its last id");
    }
    if (groups == 0) {
      return;
    }
    out.fillCount(pendingAt, pending);
    out.number(consumers.size());
    for (Consumer consumer : consumers) {
      out.string(consumer.name());
      out.time(consumer.seenAt());
      out.time(consumer.activeAt());
      out.number(consumer.owned().size() / StreamReader.ID_BYTES);
      out.bytes(consumer.owned().slice());
    }
    forgetConsumers();
  }

  private void forgetConsumers() {
    consumers.forEach(consumer -> consumer.owned().close());
    consumers.clear();
  }

  void end() {
    endGroup();
    out.fillCount(groupsAt, groups);
  }

  @Override
  public void close() {
    forgetConsumers();
    List.of(names, values, pairs, header, sharedNames, body).forEach(Scratch::close);
  }
}

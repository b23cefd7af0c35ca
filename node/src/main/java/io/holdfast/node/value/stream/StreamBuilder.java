package io.holdfast.node.value.stream;

import io.holdfast.node.memory.Buffer;
import io.holdfast.node.rdb.Slice;
import io.holdfast.node.value.ValueBuilder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** Fills an empty stream from a payload. */
final class StreamBuilder extends ValueBuilder implements Fields {
  private final StreamValue stream;
  private final StreamId id = new StreamId();

  /** The words of the entry in hand, end to end, and where each begins. */
  private final Buffer text = new Buffer();

  private int[] starts = new int[16];
  private int words;
  private int fieldsDue;

  /** The handles of the latest group's consumers, in the payload's order. */
  private final List<Integer> consumers = new ArrayList<>();

  StreamBuilder(StreamValue stream) {
    this.stream = stream;
  }

  @Override
  public void entry(long millis, long sequence, int fields) {
    id.set(millis, sequence);
    fieldsDue = fields;
    words = 0;
    text.truncate(0);
  }

  @Override
  public void field(Slice name, Slice value, long expiresAt) {
    keep(name);
    keep(value);
    if (--fieldsDue == 0) {
      stream.append(id, this);
    }
  }

  @Override
  public void streamInfo(
      long lastMillis, long lastSequence, long deletedMillis, long deletedSequence, long added) {
    text.close();
    StreamId deleted = new StreamId().set(deletedMillis, deletedSequence);
    stream.setHistory(id.set(lastMillis, lastSequence), deleted, added);
  }

  @Override
  public void group(Slice name, long lastMillis, long lastSequence, long entriesRead) {
    stream.groups().findOrAdd(name.address(), name.length());
    stream.groups().setPosition(id.set(lastMillis, lastSequence), entriesRead);
    consumers.clear();
  }

  @Override
  public void consumer(Slice name, long seenAt, long activeAt) {
    Consumers roster = stream.groups().consumers();
    roster.findOrAdd(name.address(), name.length());
    roster.setTimes(seenAt, activeAt);
    consumers.add(roster.handle());
  }

  @Override
  public void pending(long millis, long sequence, int consumer, long deliveredAt, long deliveries) {
    stream.groups().consumers().show(consumers.get(consumer));
    stream.groups().pending().assign(id.set(millis, sequence), deliveredAt, deliveries);
  }

  @Override
  public int words() {
    return words;
  }

  @Override
  public long address(int word) {
    return text.address() + starts[word];
  }

  @Override
  public int length(int word) {
    return starts[word + 1] - starts[word];
  }

  private void keep(Slice word) {
    if (++words == starts.length) {
      starts = Arrays.copyOf(starts, 2 * words);
    }
    text.append(word.address(), word.length());
    starts[words] = Math.toIntExact(text.size());
  }
}

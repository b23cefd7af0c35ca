package io.holdfast.node.snapshot;

import static java.nio.charset.StandardCharsets.US_ASCII;

import io.holdfast.node.command.Reply;
import io.holdfast.node.store.Entry;
import io.holdfast.node.store.Snapshot;
import io.holdfast.node.store.StringRun;
import io.holdfast.node.store.Type;
import io.holdfast.node.value.Walker;
import java.util.EnumMap;
import java.util.Map;

/**
 * Writes a key as the commands that make it again: SET or SETRANGE, HSET, RPUSH, SADD or ZADD, a
 * part at a time, and last {@code HF.ATTR key expiry flags token} if it has any of those. Snapshots
 * therefore do not depend on how a release lays values out in memory. Short strings mostly go many
 * at once, as {@code HF.STRINGS run}.
 */
public final class ValueEncoder implements Walker.Words {
  public static final String ATTRIBUTES = "HF.ATTR";

  static final String STRINGS = "HF.STRINGS";

  /** About the most that one command carries. */
  static final int PART_BYTES = 64 << 10;

  private static final byte[] SET = {'S', 'E', 'T'};

  private static final byte[] STRINGS_WORD = STRINGS.getBytes(US_ASCII);

  private final Map<Type, Walker> walkers = new EnumMap<>(Type.class);
  private final Reply out;
  private long start;
  private int words;

  public ValueEncoder(Reply out) {
    this.out = out;
  }

  /** Returns the cursor of the next part, or {@link Snapshot#DONE}. */
  public long encode(Entry entry, long cursor) {
    long next = entry.type() == Type.STRING ? string(entry, cursor) : collection(entry, cursor);
    if (next == Snapshot.DONE
        && (entry.expiry() != Entry.NEVER || entry.flags() != 0 || entry.token() != 0)) {
      begin(5, ATTRIBUTES, entry);
      out.bulkLong(entry.expiry());
      out.bulkLong(entry.flags());
      out.bulkLong(entry.token());
    }
    return next;
  }

  void encode(StringRun strings) {
    out.array(2);
    out.bulk(STRINGS_WORD);
    strings.writeTo(out.bulkOfLength(strings.bytes()));
  }

  /** A long string goes last part first, so that its room is allocated once. */
  private long string(Entry entry, long cursor) {
    int length = entry.valueLength();
    if (length <= PART_BYTES) {
      out.array(3);
      out.bulk(SET);
      out.bulk(entry.keyAddress(), entry.keyLength());
      out.bulk(entry);
      return Snapshot.DONE;
    }
    int end = (int) (length - cursor);
    int from = Math.max(0, end - PART_BYTES);
    begin(4, "SETRANGE", entry);
    out.bulkLong(from);
    out.bulk(entry.valueAddress() + from, end - from);
    return from == 0 ? Snapshot.DONE : length - from;
  }

  private long collection(Entry entry, long cursor) {
    start = out.mark();
    words = 0;
    out.bulk(
        switch (entry.type()) {
          case HASH -> "HSET";
          case LIST -> "RPUSH";
          case SET -> "SADD";
          case ZSET -> "ZADD";
          case STRING -> throw new IllegalArgumentException("a string is no collection");
        });
    out.bulk(entry.keyAddress(), entry.keyLength());
    long next = walkers.computeIfAbsent(entry.type(), Walkers::of).walk(entry, cursor, this);
    if (words == 0) {
      out.buffer().truncate(start);
    } else {
      out.arrayAt(start, 2L + words);
    }
    return next;
  }

  private void begin(int count, String command, Entry entry) {
    out.array(count);
    out.bulk(command);
    out.bulk(entry.keyAddress(), entry.keyLength());
  }

  @Override
  public void bytes(long address, int length) {
    words++;
    out.bulk(address, length);
  }

  @Override
  public void score(double value) {
    words++;
    out.real(value);
  }

  @Override
  public boolean isFull() {
    return out.mark() - start >= PART_BYTES;
  }
}

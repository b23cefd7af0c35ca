package io.holdfast.node.value.stream;

import io.holdfast.node.memory.Blocks;
import io.holdfast.node.memory.Mem;
import io.holdfast.node.text.Numbers;

/**
 * A reusable view of a block of consecutive entries. Entries grow from the front and a slot for
 * each from the back, so an id is found by bisection and entries can be read in either direction. A
 * deleted entry keeps its room until the whole chunk goes.
 *
 * <pre>
 * Chunk: | 0 base id | 16 size | 20 where entries begin | 24 where they end | 28 entries: 1
 *        | 29 live entries: 1 | 30 first live one: 1 | 31 fields, name* | entry* | free | slot* |
 * Slot:  16 bits: deleted, has its own names, and the entry's offset from the first entry
 * Entry: | milliseconds less the base's | sequence, less the base's in its millisecond |
 *        then value*, or with its own names | fields | (name, value)* |
 * Name:  | length | bytes |
 * Value: | 2 * length | bytes |, or for a natural number | 2 * number + 1 |
 * </pre>
 *
 * Every number from offset 31 on is a {@link Varint}. The base id and the shared names are those of
 * the first entry. The limits are Valkey's, so that trimming with {@code ~} goes in steps of about
 * the same size. An entry that is larger has a chunk to itself.
 */
final class Chunk {
  static final int MOST_ENTRIES = 100;

  private static final int LARGEST = 4096 - Blocks.HEADER;

  private static final int SIZE = 16;
  private static final int BEGIN = 20;
  private static final int END = 24;
  private static final int COUNT = 28;
  private static final int LIVE = 29;
  private static final int FIRST_LIVE = 30;
  private static final int NAMES = 31;

  private static final int SLOT = 2;
  private static final int DELETED = 1 << 15;
  private static final int OWN_NAMES = 1 << 14;
  private static final int OFFSET = OWN_NAMES - 1;

  private static final int LONGEST_NUMBER = 18;

  private final Blocks blocks;
  private final Varint reader = new Varint();
  private final StreamId probe = new StreamId();
  private int handle;
  private long chunk;

  Chunk(Blocks blocks) {
    this.blocks = blocks;
  }

  Chunk at(int shown) {
    handle = shown;
    chunk = blocks.address(shown);
    return this;
  }

  int handle() {
    return handle;
  }

  /** With the deleted ones. */
  int count() {
    return Mem.getByte(chunk + COUNT);
  }

  int live() {
    return Mem.getByte(chunk + LIVE);
  }

  int firstLive() {
    return Mem.getByte(chunk + FIRST_LIVE);
  }

  boolean isDeleted(int index) {
    return (Mem.getUnsignedShort(slot(index)) & DELETED) != 0;
  }

  /** Reads an entry's id, and returns the address of what follows it. */
  long readId(int index, StreamId into) {
    reader.moveTo(entry(index));
    long millis = reader.read();
    long sequence = reader.read();
    into.load(chunk);
    into.set(into.millis() + millis, millis == 0 ? into.sequence() + sequence : sequence);
    return reader.skip(0);
  }

  /** Points a reader at the fields of an entry, given the address that {@link #readId} returned. */
  void openFields(int index, long body, FieldReader fields) {
    boolean own = (Mem.getUnsignedShort(slot(index)) & OWN_NAMES) != 0;
    fields.open(own ? body : chunk + NAMES, body);
  }

  /** Returns the index of an id, deleted or not, or the complement of the index of the next. */
  int search(StreamId id) {
    int low = 0;
    for (int high = count() - 1; low <= high; ) {
      int middle = (low + high) >>> 1;
      readId(middle, probe);
      int order = id.compare(probe);
      if (order == 0) {
        return middle;
      } else if (order > 0) {
        low = middle + 1;
      } else {
        high = middle - 1;
      }
    }
    return ~low;
  }

  /** Shows a new chunk that holds one entry, and has no room to spare. */
  void create(StreamId id, Fields fields) {
    int size = sizeFor(fields);
    at(blocks.allocate(size)).format(size, id, fields);
  }

  /**
   * Closes this chunk, and shows its successor, which holds one entry.
   *
   * <p>The closed one moves to a block of its exact size, and the successor takes over its block.
   * So a stream mostly grows in its second block, which is prefetched with its key.
   *
   * @return the handle of the closed chunk
   */
  int rollOver(StreamId id, Fields fields) {
    int needed = sizeFor(fields);
    int size = needed < LARGEST / 2 ? LARGEST : needed;
    int closed = handle;
    if (used() > LARGEST) {
      at(blocks.allocate(size)); // One large entry is not worth moving.
    } else {
      closed = copyTightly();
      chunk = blocks.resize(handle, size);
    }
    format(size, id, fields);
    return closed;
  }

  private void format(int size, StreamId id, Fields fields) {
    int begin = (int) (NAMES + namesBytes(fields));
    id.store(chunk);
    Mem.putInt(chunk + SIZE, size);
    Mem.putInt(chunk + BEGIN, begin);
    Mem.putInt(chunk + END, begin);
    Mem.fill(chunk + COUNT, NAMES - COUNT, 0);
    long to = Varint.write(chunk + NAMES, fields.words() / 2);
    for (int word = 0; word < fields.words(); word += 2) {
      to = writeBytes(to, fields.length(word), fields, word);
    }
    write(0, 0, fields, false);
  }

  /** Adds an entry with a higher id than all here, or returns false if it does not fit. */
  boolean append(StreamId id, Fields fields) {
    if (count() == MOST_ENTRIES || used() > LARGEST) {
      return false;
    }
    probe.load(chunk);
    long millis = id.millis() - probe.millis();
    long sequence = millis == 0 ? id.sequence() - probe.sequence() : id.sequence();
    boolean ownNames = !hasSharedNames(fields);
    long needed = used() + Varint.size(millis) + Varint.size(sequence) + valuesBytes(fields) + SLOT;
    needed += ownNames ? namesBytes(fields) : 0;
    if (needed > LARGEST) {
      return false;
    }
    if (needed > Mem.getInt(chunk + SIZE)) {
      grow((int) Math.min(LARGEST, 2 * needed));
    }
    write(millis, sequence, fields, ownNames);
    return true;
  }

  /** Marks an entry as deleted. It must not be the last live one. */
  void delete(int index) {
    Mem.putShort(slot(index), Mem.getUnsignedShort(slot(index)) | DELETED);
    Mem.putByte(chunk + LIVE, live() - 1);
    while (isDeleted(firstLive())) {
      Mem.putByte(chunk + FIRST_LIVE, firstLive() + 1);
    }
  }

  /** Forgets the deleted entries at the end that are above an id, so that theirs can come again. */
  void forgetAbove(StreamId id) {
    int found = search(id);
    int kept = found < 0 ? ~found : found + 1;
    if (kept < count()) {
      Mem.putInt(chunk + END, (int) (entry(kept) - chunk));
      Mem.putByte(chunk + COUNT, kept);
    }
  }

  private void write(long millis, long sequence, Fields fields, boolean ownNames) {
    int end = Mem.getInt(chunk + END);
    Mem.putShort(slot(count()), (end - Mem.getInt(chunk + BEGIN)) | (ownNames ? OWN_NAMES : 0));
    long to = Varint.write(Varint.write(chunk + end, millis), sequence);
    if (ownNames) {
      to = Varint.write(to, fields.words() / 2);
    }
    for (int word = 1; word < fields.words(); word += 2) {
      if (ownNames) {
        to = writeBytes(to, fields.length(word - 1), fields, word - 1);
      }
      long head = valueHead(fields, word);
      to = (head & 1) != 0 ? Varint.write(to, head) : writeBytes(to, head, fields, word);
    }
    Mem.putInt(chunk + END, (int) (to - chunk));
    Mem.putByte(chunk + COUNT, count() + 1);
    Mem.putByte(chunk + LIVE, live() + 1);
  }

  private boolean hasSharedNames(Fields fields) {
    reader.moveTo(chunk + NAMES);
    boolean same = reader.read() == fields.words() / 2;
    for (int word = 0; same && word < fields.words(); word += 2) {
      int length = fields.length(word);
      same =
          reader.read() == length && Mem.equal(reader.skip(length), fields.address(word), length);
    }
    return same;
  }

  private void grow(int size) {
    int old = Mem.getInt(chunk + SIZE);
    int slots = SLOT * count();
    chunk = blocks.resize(handle, size);
    Mem.copy(chunk + old - slots, chunk + size - slots, slots);
    Mem.putInt(chunk + SIZE, size);
  }

  /** Returns the handle of a copy that has no free room. */
  private int copyTightly() {
    int size = (int) used();
    int end = Mem.getInt(chunk + END);
    int copy = blocks.allocate(size);
    long to = blocks.address(copy);
    Mem.copy(chunk, to, end);
    Mem.copy(slot(count() - 1), to + end, size - end);
    Mem.putInt(to + SIZE, size);
    return copy;
  }

  private long used() {
    return Mem.getInt(chunk + END) + (long) SLOT * count();
  }

  private long slot(int index) {
    return chunk + Mem.getInt(chunk + SIZE) - SLOT * (index + 1L);
  }

  private long entry(int index) {
    return chunk + Mem.getInt(chunk + BEGIN) + (Mem.getUnsignedShort(slot(index)) & OFFSET);
  }

  private static long writeBytes(long to, long head, Fields fields, int word) {
    long bytes = Varint.write(to, head);
    Mem.copy(fields.address(word), bytes, fields.length(word));
    return bytes + fields.length(word);
  }

  /** Of a chunk with only this entry, whose id takes two bytes. */
  private static int sizeFor(Fields fields) {
    return Math.toIntExact(NAMES + namesBytes(fields) + 2 + valuesBytes(fields) + SLOT);
  }

  private static long namesBytes(Fields fields) {
    long bytes = Varint.size(fields.words() / 2);
    for (int word = 0; word < fields.words(); word += 2) {
      bytes += Varint.size(fields.length(word)) + fields.length(word);
    }
    return bytes;
  }

  private static long valuesBytes(Fields fields) {
    long bytes = 0;
    for (int word = 1; word < fields.words(); word += 2) {
      long head = valueHead(fields, word);
      bytes += Varint.size(head) + ((head & 1) != 0 ? 0 : head / 2);
    }
    return bytes;
  }

  private static long valueHead(Fields fields, int word) {
    int length = fields.length(word);
    long number = length <= LONGEST_NUMBER ? Numbers.parse(fields.address(word), length) : -1;
    return number >= 0 ? 2 * number + 1 : 2L * length;
  }
}

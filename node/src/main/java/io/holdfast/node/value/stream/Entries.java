package io.holdfast.node.value.stream;

import io.holdfast.node.memory.Blocks;
import io.holdfast.node.memory.Mem;

/**
 * A stream's entries, with a cursor on one, which any change loses. They lie in {@link Chunk
 * chunks}, each of which has at least one live entry, and a tree finds a chunk by its base id.
 *
 * <pre>
 * Header: | 0 entries: 8 | 8 chunks: anchor | 24 the last chunk, or 0 | 28 head: 4 |
 * Record: | 0 base id | 16 chunk |
 * </pre>
 *
 * The header is in the stream's root. The first chunk has at least {@code head} live entries, which
 * tells most appends to a capped stream that there is nothing to trim, without a visit to it.
 */
public final class Entries {
  /** The most entries that one chunk holds. */
  public static final int PER_CHUNK = Chunk.MOST_ENTRIES;

  static final int HEADER_BYTES = 32;

  private static final int LENGTH = 0;
  private static final int INDEX = 8;
  private static final int TAIL = 24;
  private static final int HEAD = 28;

  private final Blocks blocks;
  private final IdTree index;
  private final Chunk chunk;
  private final FieldReader fields = new FieldReader();
  private final StreamId id = new StreamId();
  private long header;
  private int position;
  private long body;

  Entries(Blocks blocks) {
    this.blocks = blocks;
    this.index = new IdTree(blocks, StreamId.BYTES + Integer.BYTES);
    this.chunk = new Chunk(blocks);
  }

  public long length() {
    return Mem.getLong(header + LENGTH);
  }

  public long chunks() {
    return index.size();
  }

  public boolean first() {
    return index.first() && settle(enterChunk().firstLive(), true);
  }

  public boolean last() {
    return index.last() && settle(enterChunk().count() - 1, false);
  }

  /** Moves to this id, or else to the nearest in the given direction, if there is one. */
  public boolean seek(StreamId from, boolean forward) {
    if (!index.seek(from).searchFloor()) {
      return forward && first();
    }
    int found = enterChunk().search(from);
    return settle(found >= 0 ? found : forward ? ~found : ~found - 1, forward);
  }

  public boolean find(StreamId sought) {
    return seek(sought, true) && id.compare(sought) == 0;
  }

  public boolean step(boolean forward) {
    return settle(position + (forward ? 1 : -1), forward);
  }

  public StreamId id() {
    return id;
  }

  public FieldReader fields() {
    chunk.openFields(position, body, fields);
    return fields;
  }

  /**
   * Removes the oldest entries until this many are left, and returns how many went.
   *
   * @param wholeChunks whether to stop short rather than take part of a chunk
   * @param limit the most to remove
   */
  public long trimToLength(long length, boolean wholeChunks, long limit) {
    long before = length();
    if (wholeChunks && before - Mem.getInt(header + HEAD) < length) {
      return 0;
    }
    while (length() > length && index.first() && before - length() + enterChunk().live() <= limit) {
      if (length() - chunk.live() >= length) {
        removeChunk();
      } else if (wholeChunks) {
        Mem.putInt(header + HEAD, chunk.live());
        break;
      } else {
        while (length() > length) {
          removeEntry(chunk.firstLive());
        }
      }
    }
    return before - length();
  }

  /** The same, for the entries below an id. */
  public long trimBelow(StreamId least, boolean wholeChunks, long limit) {
    long before = length();
    while (index.first() && before - length() + enterChunk().live() <= limit) {
      int found = chunk.search(least);
      int below = found < 0 ? ~found : found;
      if (below == chunk.count()) {
        removeChunk();
        continue;
      }
      for (boolean more = !wholeChunks; more && chunk.firstLive() < below; ) {
        more = chunk.live() > 1;
        removeEntry(chunk.firstLive());
      }
      break;
    }
    return before - length();
  }

  void at(long address) {
    header = address;
    index.at(Blocks.ROOT, address + INDEX);
  }

  /** The id is above any that is here. */
  void append(StreamId added, Fields words) {
    int tail = Mem.getInt(header + TAIL);
    if (tail == 0 || !chunk.at(tail).append(added, words)) {
      if (tail == 0) {
        chunk.create(added, words);
      } else {
        index.last();
        Mem.putInt(index.record() + StreamId.BYTES, chunk.rollOver(added, words));
      }
      index.seek(added).search();
      Mem.putInt(index.insert() + StreamId.BYTES, chunk.handle());
      Mem.putInt(header + TAIL, chunk.handle());
    }
    Mem.putLong(header + LENGTH, length() + 1);
  }

  /** Removes the entry at the cursor. */
  void remove() {
    removeEntry(position);
  }

  /** Makes way for any id above this one, which no live entry is. */
  void rewindTo(StreamId last) {
    if (index.last()) {
      enterChunk().forgetAbove(last);
    }
  }

  /** Names the cursor's entry for as long as the stream does not change. */
  long bookmark() {
    return (long) chunk.handle() << Byte.SIZE | position;
  }

  void resume(long bookmark) {
    chunk.at((int) (bookmark >>> Byte.SIZE)).readId((byte) bookmark, id);
    seek(id, true);
  }

  /** Puts the cursor on the nearest live entry from an index, which may be outside its chunk. */
  private boolean settle(int from, boolean forward) {
    for (position = from; ; position += forward ? 1 : -1) {
      if (position < 0 || position == chunk.count()) {
        if (!index.step(forward)) {
          return false;
        }
        position = forward ? enterChunk().firstLive() : enterChunk().count() - 1;
      }
      if (!chunk.isDeleted(position)) {
        body = chunk.readId(position, id);
        return true;
      }
    }
  }

  private void removeEntry(int at) {
    if (chunk.live() == 1) {
      removeChunk();
    } else {
      chunk.delete(at);
      countRemoved(1);
    }
  }

  private void removeChunk() {
    countRemoved(chunk.live());
    blocks.free(chunk.handle());
    index.remove();
    if (chunk.handle() == Mem.getInt(header + TAIL)) {
      Mem.putInt(header + TAIL, index.last() ? enterChunk().handle() : 0);
    }
  }

  private Chunk enterChunk() {
    return chunk.at(Mem.getInt(index.record() + StreamId.BYTES));
  }

  private void countRemoved(int entries) {
    Mem.putLong(header + LENGTH, length() - entries);
    Mem.putInt(header + HEAD, 0);
  }
}

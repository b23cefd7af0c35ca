package io.holdfast.node.value.list;

import io.holdfast.node.memory.Blocks;
import io.holdfast.node.memory.Mem;

/**
 * A view of a long list: a directory of chunks, each a run of {@link Cell cells} with room at
 * either end. So a push or pop moves nothing, and finding an index reads only the directory, which
 * is one array, until it reaches the right chunk.
 *
 * <pre>
 * Root:  | 0 elements: 8 | 8 first slot in use | 12 chunks | 16 slots...
 * Slot:  | 0 handle | 4 elements | 8 where its cells begin | 12 where they end |
 * </pre>
 *
 * A chunk holds at most {@link #LARGEST} bytes, unless it has one element. A place in a chunk is an
 * offset from its first cell.
 */
final class Chunks {
  static final int LARGEST = 4096 - Blocks.HEADER;

  private static final int SIZE = 0;
  private static final int FIRST = 8;
  private static final int CHUNKS = 12;
  private static final int SLOTS = 16;
  private static final int SLOT = 16;
  private static final int HANDLE = 0;
  private static final int COUNT = 4;
  private static final int BEGIN = 8;
  private static final int END = 12;

  private Blocks blocks = new Blocks();
  private long root;

  @SuppressWarnings("ReferenceEquality") // Spares the garbage collector's barrier.
  void at(Blocks value) {
    if (value != blocks) {
      blocks = value;
    }
    root = value.address(Blocks.ROOT);
  }

  /** Makes a list of no chunks in a new value. */
  void format(Blocks draft) {
    draft.allocate(SLOTS + 2 * SLOT);
    at(draft);
    Mem.fill(root, SLOTS, 0);
  }

  long size() {
    return Mem.getLong(root + SIZE);
  }

  int chunks() {
    return Mem.getInt(root + CHUNKS);
  }

  int count(int chunk) {
    return Mem.getInt(slot(chunk) + COUNT);
  }

  long begin(int chunk) {
    long slot = slot(chunk);
    return blocks.address(Mem.getInt(slot + HANDLE)) + Mem.getInt(slot + BEGIN);
  }

  int used(int chunk) {
    long slot = slot(chunk);
    return Mem.getInt(slot + END) - Mem.getInt(slot + BEGIN);
  }

  /** Makes room for cells at a place, in this chunk or beside it, and returns their address. */
  long open(int chunk, int offset, int bytes, int cells) {
    int used = used(chunk);
    if (used == 0 || used + bytes <= LARGEST) {
      return widen(chunk, offset, bytes, cells);
    }
    if (offset != 0 && offset != used) {
      split(chunk, offset);
      return open(chunk, offset, bytes, cells);
    }
    int beside = offset == 0 ? chunk - 1 : chunk + 1;
    boolean atEnd = beside < 0 || beside == chunks();
    if (!atEnd && used(beside) + bytes <= LARGEST) {
      return widen(beside, offset == 0 ? used(beside) : 0, bytes, cells);
    }
    if (capacity(chunk) - used > LARGEST / 16) {
      refit(chunk, used); // Pushes will not come back to it.
    }
    int added = Math.max(chunk, beside);
    add(added, atEnd ? Math.max(bytes, LARGEST) : bytes, offset == 0);
    return widen(added, 0, bytes, cells);
  }

  /** Takes cells out of a chunk, which stays even if that empties it. */
  void close(int chunk, int offset, int bytes, int cells) {
    long slot = slot(chunk);
    if (offset == 0) {
      addInt(slot + BEGIN, bytes);
    } else {
      int after = used(chunk) - offset - bytes;
      if (after > 0) {
        long gap = begin(chunk) + offset;
        Mem.copy(gap + bytes, gap, after);
      }
      addInt(slot + END, -bytes);
    }
    addCells(slot, -cells);
  }

  /** Frees the first or last chunk, with whatever it holds. */
  void dropEnd(boolean head) {
    long slot = slot(head ? 0 : chunks() - 1);
    addCells(slot, -Mem.getInt(slot + COUNT));
    blocks.free(Mem.getInt(slot + HANDLE));
    addInt(root + FIRST, head ? 1 : 0);
    addInt(root + CHUNKS, -1);
    shrinkDirectory();
  }

  /**
   * After edits to the chunks in this range: drops the empty ones, joins neighbours that fit in one
   * and gives back spare room. Takes one pass, however many go.
   */
  void tidy(int from, int to) {
    int last = Math.min(to + 1, chunks() - 1);
    int kept = Math.max(from - 1, 0);
    for (int chunk = kept + 1; chunk <= last; chunk++) {
      int used = used(chunk);
      if (used == 0 || used + used(kept) <= LARGEST) {
        absorb(kept, chunk);
      } else {
        kept += retire(kept) ? 0 : 1;
        Mem.copy(slot(chunk), slot(kept), SLOT);
      }
    }
    kept += retire(kept) ? 0 : 1;
    if (kept <= last) {
      Mem.copy(slot(last + 1), slot(kept), (long) SLOT * (chunks() - last - 1));
      addInt(root + CHUNKS, kept - last - 1);
      shrinkDirectory();
    }
  }

  /** Adds an empty chunk, ready to grow towards the head or the tail. */
  void add(int chunk, int capacity, boolean towardsHead) {
    int chunks = chunks();
    int first = Mem.getInt(root + FIRST);
    boolean moveFront = chunk <= chunks / 2;
    if (moveFront ? first == 0 : first + chunks == slots()) {
      centreDirectory();
    }
    if (moveFront) {
      Mem.copy(slot(0), slot(-1), (long) SLOT * chunk);
      addInt(root + FIRST, -1);
    } else {
      Mem.copy(slot(chunk), slot(chunk + 1), (long) SLOT * (chunks - chunk));
    }
    addInt(root + CHUNKS, 1);
    long slot = slot(chunk);
    Mem.putInt(slot + HANDLE, blocks.allocate(capacity));
    Mem.putInt(slot + COUNT, 0);
    setBounds(slot, towardsHead ? capacity : 0, 0);
  }

  private long widen(int chunk, int offset, int bytes, int cells) {
    long slot = slot(chunk);
    int begin = Mem.getInt(slot + BEGIN);
    int used = Mem.getInt(slot + END) - begin;
    addCells(slot, cells);
    if (offset == 0 && begin >= bytes) {
      Mem.putInt(slot + BEGIN, begin - bytes);
      return begin(chunk);
    }
    int capacity = capacity(chunk);
    if (begin + used + bytes > capacity) {
      int needed = used + bytes;
      refit(chunk, Math.max(needed, needed > capacity ? Math.min(LARGEST, needed * 2) : capacity));
    }
    if (offset == 0 && used != 0) {
      moveCells(chunk, capacity(chunk) - used);
      addInt(slot + BEGIN, -bytes);
      return begin(chunk);
    }
    long gap = begin(chunk) + offset;
    if (offset < used) {
      Mem.copy(gap, gap + bytes, used - offset);
    }
    addInt(slot + END, bytes);
    return gap;
  }

  /** Moves the cells from this place on to a new chunk. */
  private void split(int chunk, int offset) {
    long from = begin(chunk) + offset;
    int bytes = used(chunk) - offset;
    int cells = 0;
    for (long cell = from; cell < from + bytes; cell = Cell.next(cell)) {
      cells++;
    }
    add(chunk + 1, bytes, false);
    Mem.copy(from, widen(chunk + 1, 0, bytes, cells), bytes);
    close(chunk, offset, bytes, cells);
  }

  /** Appends one chunk's cells to another, and frees it but for its slot. */
  private void absorb(int chunk, int other) {
    int bytes = used(other);
    if (bytes != 0) {
      Mem.copy(begin(other), widen(chunk, used(chunk), bytes, count(other)), bytes);
      addCells(slot(other), -count(other));
    }
    blocks.free(handle(other));
  }

  /** Frees an empty chunk but for its slot, and says so; or shrinks one that is half empty. */
  private boolean retire(int chunk) {
    int used = used(chunk);
    if (used == 0) {
      blocks.free(handle(chunk));
    } else if (used < capacity(chunk) / 2) {
      refit(chunk, used);
    }
    return used == 0;
  }

  /** Resizes a chunk and leaves its cells at the start. */
  private void refit(int chunk, int capacity) {
    moveCells(chunk, 0);
    blocks.resize(handle(chunk), capacity);
  }

  private void moveCells(int chunk, int begin) {
    int used = used(chunk);
    Mem.copy(begin(chunk), blocks.address(handle(chunk)) + begin, used);
    setBounds(slot(chunk), begin, used);
  }

  private void shrinkDirectory() {
    if (slots() > 8L * (chunks() + 2)) {
      centreDirectory();
    }
  }

  /** Leaves free slots at both ends, in proportion to those in use. */
  private void centreDirectory() {
    int spare = chunks() / 4 + 1;
    long bytes = (long) SLOT * chunks();
    Mem.copy(slot(0), root + SLOTS, bytes);
    root = blocks.resize(Blocks.ROOT, Math.toIntExact(SLOTS + bytes + 2L * SLOT * spare));
    Mem.putInt(root + FIRST, spare);
    Mem.copy(root + SLOTS, slot(0), bytes);
  }

  private int slots() {
    return (blocks.capacity(Blocks.ROOT) - SLOTS) / SLOT;
  }

  private long slot(int chunk) {
    return root + SLOTS + (long) SLOT * (Mem.getInt(root + FIRST) + chunk);
  }

  private int handle(int chunk) {
    return Mem.getInt(slot(chunk) + HANDLE);
  }

  private int capacity(int chunk) {
    return blocks.capacity(handle(chunk));
  }

  private void addCells(long slot, int cells) {
    addInt(slot + COUNT, cells);
    Mem.putLong(root + SIZE, size() + cells);
  }

  private static void setBounds(long slot, int begin, int used) {
    Mem.putInt(slot + BEGIN, begin);
    Mem.putInt(slot + END, begin + used);
  }

  private static void addInt(long address, int amount) {
    Mem.putInt(address, Mem.getInt(address) + amount);
  }
}

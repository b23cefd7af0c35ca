package io.holdfast.node.memory;

import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * A reusable view of the private heap of one large value: contiguous blocks of any size, each known
 * by a handle.
 *
 * <p>Blocks refer to each other by handle, never by address, since compaction moves them. An
 * address stays good until that block is resized or freed, or the store next makes room. Blocks
 * cost 20 bytes each beyond their size, so they should hold many elements.
 *
 * <pre>
 * Block: | 0 mark | 4 value number | 8 handle | 12 contents
 * Table: the block with handle 0, whose contents are
 *        | 0 handles issued | 4 first free handle | 8 bytes held | 16 address of handle 1 | ...
 * </pre>
 *
 * The table entry of a free handle is zero or less: the next free handle, negated.
 */
public final class Blocks {
  /** The handle of a value's first block. No block has handle 0. */
  public static final int ROOT = 1;

  /** Ask for a power of two less this, and none of the chunk is wasted. */
  public static final int HEADER = 12;

  private static final int VALUE = 4;
  private static final int HANDLE = 8;
  private static final int ISSUED = 0;
  private static final int FIRST_FREE = 4;
  private static final int BYTES = 8;

  private @Nullable BlockHeap heap;
  private int value;

  /** Where the address of the table is kept. */
  private long cell;

  public Blocks at(BlockHeap heap, int value) {
    this.heap = heap;
    this.value = value;
    this.cell = heap.numbers.cell(value);
    return this;
  }

  /** Shows the value that another view does. */
  public Blocks at(Blocks other) {
    if (!other.heap().equals(heap)) {
      heap = other.heap; // Storing a reference costs a garbage collector's barrier.
    }
    value = other.value;
    cell = other.cell;
    return this;
  }

  public int number() {
    return value;
  }

  public long address(int handle) {
    return Mem.getLong(entry(handle));
  }

  /** The usable size of a block: at least what was asked for. */
  public int capacity(int handle) {
    return heap().slabs.sizeOf(address(handle) - HEADER) - HEADER;
  }

  /** All the memory this value holds. */
  public long bytes() {
    return Mem.getLong(table() + BYTES);
  }

  /** Adds a block with undefined contents and returns its handle. */
  public int allocate(int bytes) {
    int handle = Mem.getInt(table() + FIRST_FREE);
    if (handle != 0) {
      Mem.putInt(table() + FIRST_FREE, (int) -address(handle));
    } else {
      handle = Mem.getInt(table() + ISSUED) + 1;
      if (bytes() > Annex.THRESHOLD) {
        heap().ensureAnnex(value, handle);
      }
      ensureTableHolds(handle);
      Mem.putInt(table() + ISSUED, handle);
    }
    account(place(handle, bytes), 1);
    return handle;
  }

  /** Changes a block's size, keeping as much of its contents as fits. Returns its address. */
  public long resize(int handle, int bytes) {
    long old = address(handle) - HEADER;
    int oldSize = heap().slabs.sizeOf(old);
    if (heap().slabs.sizeFor(HEADER + bytes) != oldSize) {
      reallocate(old, bytes);
    }
    return address(handle);
  }

  public void free(int handle) {
    release(address(handle) - HEADER);
    Mem.putLong(entry(handle), -Mem.getInt(table() + FIRST_FREE));
    Mem.putInt(table() + FIRST_FREE, handle);
  }

  BlockHeap heap() {
    return Objects.requireNonNull(heap);
  }

  static int valueOf(long chunk) {
    return Mem.getInt(chunk + VALUE);
  }

  void format() {
    long chunk = place(0, tableBytes(ROOT));
    Mem.fill(table(), tableBytes(0), 0);
    account(chunk, 1);
  }

  /** Frees blocks from the highest handle down. Returns true once the table has gone too. */
  boolean freeSome(int most) {
    int handle = Mem.getInt(table() + ISSUED);
    for (int last = Math.max(0, handle - most); handle > last; handle--) {
      if (address(handle) > 0) {
        release(address(handle) - HEADER);
      }
    }
    Mem.putInt(table() + ISSUED, handle);
    if (handle == 0) {
      heap().slabs.free(table() - HEADER);
    }
    return handle == 0;
  }

  /** Takes or copies the table, and the blocks whose handles are below {@code end}. */
  void fillFrom(Blocks original, boolean take, int end) {
    claim(original, original.table() - HEADER, take);
    for (int handle = Math.min(end - 1, Mem.getInt(table() + ISSUED)); handle > 0; handle--) {
      if (address(handle) > 0) {
        claim(original, address(handle) - HEADER, take);
      }
    }
  }

  /** Points the table at a chunk of this value. */
  void settle(long chunk) {
    int handle = Mem.getInt(chunk + HANDLE);
    if (handle == 0) {
      Mem.putLong(cell, chunk + HEADER);
    } else {
      Mem.putLong(entry(handle), chunk + HEADER);
    }
  }

  private void claim(Blocks original, long from, boolean take) {
    Slabs slabs = heap().slabsFor(value, Mem.getInt(from + HANDLE));
    long chunk;
    if (take) {
      chunk = slabs.adopt(original.heap().slabs, from);
    } else {
      chunk = slabs.allocate(slabs.sizeOf(from), false);
      Mem.copy(from, chunk, slabs.sizeOf(from));
    }
    Mem.putInt(chunk + VALUE, value);
    settle(chunk);
  }

  private void ensureTableHolds(int handle) {
    long old = table() - HEADER;
    if (HEADER + tableBytes(handle) > heap().slabs.sizeOf(old)) {
      reallocate(old, tableBytes(handle + handle / 2));
    }
  }

  private void reallocate(long old, int bytes) {
    account(old, -1);
    long chunk = old;
    try {
      chunk = heap().slabsToFree(value, Mem.getInt(old + HANDLE)).reallocate(old, HEADER + bytes);
      settle(chunk);
    } finally {
      account(chunk, 1);
    }
  }

  private long place(int handle, int bytes) {
    long chunk = heap().slabsFor(value, handle).allocate(HEADER + bytes, false);
    Mem.putInt(chunk, BlockHeap.CHUNK_MARK);
    Mem.putInt(chunk + VALUE, value);
    Mem.putInt(chunk + HANDLE, handle);
    settle(chunk);
    return chunk;
  }

  private void release(long chunk) {
    account(chunk, -1);
    heap().slabsToFree(value, Mem.getInt(chunk + HANDLE)).free(chunk);
  }

  private void account(long chunk, long sign) {
    Mem.putLong(table() + BYTES, bytes() + sign * heap().slabs.sizeOf(chunk));
  }

  private long table() {
    return Mem.getLong(cell);
  }

  private long entry(int handle) {
    return entry(table(), handle);
  }

  /** Where a table keeps the address of a block. */
  public static long entry(long table, int handle) {
    return table + BYTES + (long) Long.BYTES * handle;
  }

  private static int tableBytes(int handles) {
    return BYTES + Long.BYTES * (handles + 1);
  }
}

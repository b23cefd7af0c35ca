package io.holdfast.node.value.list;

import io.holdfast.node.memory.Mem;
import io.holdfast.node.store.Entry;
import io.holdfast.node.store.Type;
import io.holdfast.node.value.Packed;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * A reusable view of a list, with a cursor on one element.
 *
 * <p>A short list lies in its item, as a two-byte count and then its {@link Cell cells}; here it is
 * treated as a list of one chunk. A longer one is {@link Chunks}. A list that loses its last
 * element is deleted. Any change loses the cursor.
 */
public final class ListValue {
  private static final int LONGEST_PACKED = 1024;
  private static final int COUNT_BYTES = 2;

  private final Chunks chunks = new Chunks();
  private final byte[] repacked = new byte[LONGEST_PACKED / 4];
  private @Nullable Entry entry;
  private boolean packed;

  /** A packed list's bytes, or 0 if the key is absent. */
  private long value;

  private int chunk;
  private long begin;
  private long end;
  private long cell;

  /**
   * Shows the list that a key holds, which is empty if the key is absent.
   *
   * @throws io.holdfast.node.store.StoreException if it holds another type
   */
  @SuppressWarnings("ReferenceEquality") // Spares the garbage collector's barrier.
  public ListValue at(Entry key) {
    if (key != entry) {
      entry = key;
    }
    boolean exists = key.holds(Type.LIST);
    packed = !exists || key.isPacked();
    if (packed) {
      value = exists ? key.valueAddress() : 0;
    } else {
      chunks.at(key.blocks());
    }
    return this;
  }

  public long size() {
    return packed ? count(0) : chunks.size();
  }

  /** Puts the cursor on an element, which must exist. Counts from the nearer end. */
  public void seek(long index) {
    long size = size();
    int at;
    long first;
    if (index < size / 2) {
      for (at = 0, first = 0; first + count(at) <= index; at++) {
        first += count(at);
      }
    } else {
      for (at = lastChunk(), first = size - count(at); first > index; first -= count(at)) {
        at--;
      }
    }
    enter(at);
    cell = cellAt((int) (index - first));
  }

  /** Moves the cursor towards the tail or the head, where there must be another element. */
  public void step(boolean forward) {
    if (forward) {
      cell = Cell.next(cell);
      if (cell == end) {
        enter(chunk + 1);
        cell = begin;
      }
    } else {
      if (cell == begin) {
        enter(chunk - 1);
        cell = end;
      }
      cell = Cell.before(cell);
    }
  }

  /** The bytes of the element at the cursor. */
  public long address() {
    return Packed.bytes(cell);
  }

  public int length() {
    return Packed.length(cell);
  }

  public boolean is(long address, int length) {
    return Packed.is(cell, address, length);
  }

  public void push(boolean head, long address, int length) {
    int at = head ? 0 : lastChunk();
    Cell.write(open(at, head ? 0 : used(at), Cell.size(length)), address, length);
    entry().modified();
  }

  /** Adds an element beside the cursor. */
  public void insert(boolean after, long address, int length) {
    int offset = (int) ((after ? Cell.next(cell) : cell) - begin);
    Cell.write(open(chunk, offset, Cell.size(length)), address, length);
    settle(chunk, chunk + 2);
  }

  /** Replaces the element at the cursor. */
  public void set(long address, int length) {
    if (length == length()) {
      Mem.copy(address, address(), length);
      entry().modified();
    } else {
      close(chunk, (int) (cell - begin), Cell.size(length()), 1);
      insert(false, address, length);
    }
  }

  /** Removes this many elements from one end, or all that there are. */
  public void drop(boolean head, long count) {
    if (count >= size()) {
      delete();
      return;
    }
    long left = count;
    while (left >= count(head ? 0 : lastChunk())) {
      left -= count(head ? 0 : lastChunk());
      chunks.dropEnd(head);
    }
    enter(head ? 0 : lastChunk());
    long cut = cellAt((int) (head ? left : count(chunk) - left));
    close(
        chunk, head ? 0 : (int) (cut - begin), (int) (head ? cut - begin : end - cut), (int) left);
    repackIfShort();
    entry().modified();
  }

  /**
   * Removes up to {@code most} copies of an element, nearest one end first. Returns how many.
   *
   * @param step called for each chunk searched
   */
  public long remove(long address, int length, long most, boolean fromHead, Runnable step) {
    long removed = 0;
    int lowest = Integer.MAX_VALUE;
    int highest = 0;
    for (int i = 0; i <= lastChunk() && removed < most; i++) {
      enter(fromHead ? i : lastChunk() - i);
      step.run();
      int copies = countCopies(address, length);
      if (copies > 0) {
        int taken = (int) Math.min(copies, most - removed);
        squeezeOut(address, length, fromHead ? 0 : copies - taken, taken);
        removed += taken;
        lowest = Math.min(lowest, chunk);
        highest = Math.max(highest, chunk);
      }
    }
    if (removed > 0) {
      settle(lowest, highest);
    }
    return removed;
  }

  /** Where the cursor is, for {@link #resume}: never 0 except at the head. */
  long position() {
    return (long) chunk << Integer.SIZE | (cell - begin);
  }

  /** Returns to a position in a list that has not changed, though it may have moved. */
  void resume(long position) {
    enter((int) (position >>> Integer.SIZE));
    cell = begin + (int) position;
  }

  boolean isAtTail() {
    return Cell.next(cell) == end && chunk == lastChunk();
  }

  private int countCopies(long address, int length) {
    int copies = 0;
    for (long at = begin; at < end; at = Cell.next(at)) {
      copies += Packed.is(at, address, length) ? 1 : 0;
    }
    return copies;
  }

  /** In the cursor's chunk, spares the first copies of an element and removes the next ones. */
  private void squeezeOut(long address, int length, int spared, int taken) {
    long to = begin;
    long from = begin;
    for (int seen = 0; seen < spared + taken; ) {
      int size = Cell.size(Packed.length(from));
      if (!Packed.is(from, address, length) || seen++ < spared) {
        if (to != from) {
          Mem.copy(from, to, size);
        }
        to += size;
      }
      from += size;
    }
    close(chunk, (int) (to - begin), (int) (from - to), taken);
  }

  /** The address of a cell of the cursor's chunk, or of its end. */
  private long cellAt(int index) {
    int count = count(chunk);
    long at = index <= count / 2 ? begin : end;
    if (index <= count / 2) {
      for (int i = 0; i < index; i++) {
        at = Cell.next(at);
      }
    } else {
      for (int i = count; i > index; i--) {
        at = Cell.before(at);
      }
    }
    return at;
  }

  private long open(int at, int offset, int bytes) {
    if (packed && value == 0) {
      value = entry().put(Type.LIST, COUNT_BYTES, Entry.NEVER);
      Mem.putShort(value, 0);
    }
    if (packed && used(0) + bytes > LONGEST_PACKED) {
      unpack();
    }
    if (!packed) {
      return chunks.open(at, offset, bytes, 1);
    }
    value = Packed.splice(entry(), COUNT_BYTES + offset, 0, bytes);
    Mem.putShort(value, count(0) + 1);
    return value + COUNT_BYTES + offset;
  }

  private void close(int at, int offset, int bytes, int cells) {
    if (packed) {
      value = Packed.splice(entry(), COUNT_BYTES + offset, bytes, 0);
      Mem.putShort(value, count(0) - cells);
    } else {
      chunks.close(at, offset, bytes, cells);
    }
  }

  /** Finishes an edit to the chunks in this range. */
  private void settle(int from, int to) {
    if (size() == 0) {
      delete();
      return;
    }
    if (!packed) {
      chunks.tidy(from, to);
      repackIfShort();
    }
    entry().modified();
  }

  private void delete() {
    entry().delete();
    packed = true;
    value = 0;
  }

  private void unpack() {
    int used = used(0);
    chunks.format(entry().draft());
    chunks.add(0, used, false);
    Mem.copy(value + COUNT_BYTES, chunks.open(0, 0, used, count(0)), used);
    entry().install(Type.LIST, entry().expiry());
    at(entry());
  }

  /** Waits until well below the limit, so that a list near it does not keep changing form. */
  private void repackIfShort() {
    if (!packed && chunks.chunks() == 1 && chunks.used(0) <= repacked.length) {
      int used = chunks.used(0);
      int count = chunks.count(0);
      Mem.copyOut(chunks.begin(0), repacked, 0, used);
      value = entry().put(Type.LIST, COUNT_BYTES + used, entry().expiry());
      packed = true;
      Mem.putShort(value, count);
      Mem.copyIn(repacked, 0, value + COUNT_BYTES, used);
    }
  }

  private void enter(int at) {
    chunk = at;
    begin = packed ? value + COUNT_BYTES : chunks.begin(at);
    end = begin + used(at);
  }

  private int lastChunk() {
    return packed ? 0 : chunks.chunks() - 1;
  }

  private int count(int at) {
    if (packed) {
      return value == 0 ? 0 : Mem.getUnsignedShort(value);
    }
    return chunks.count(at);
  }

  private int used(int at) {
    if (packed) {
      return value == 0 ? 0 : entry().valueLength() - COUNT_BYTES;
    }
    return chunks.used(at);
  }

  private Entry entry() {
    return Objects.requireNonNull(entry);
  }
}

package io.holdfast.node.rdb;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.nio.ByteOrder.LITTLE_ENDIAN;

import io.holdfast.node.memory.ProcessMemory;
import io.holdfast.node.text.Doubles;
import io.holdfast.node.text.Numbers;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import org.jspecify.annotations.Nullable;

/**
 * A native buffer that grows as it is appended to. It is a segment rather than an address, so that
 * a mistake in parsing hostile input is an exception and never a stray access.
 */
final class Scratch implements AutoCloseable {
  static final ValueLayout.OfLong LONG = ValueLayout.JAVA_LONG_UNALIGNED.withOrder(LITTLE_ENDIAN);

  private static final int LEAST_BYTES = 768;

  /** Below this, growing costs more than the memory that larger steps waste. */
  private static final int SMALL = 64 << 10;

  private final Slice view = new Slice();
  private @Nullable Arena arena;
  private MemorySegment bytes = MemorySegment.NULL;
  private long size;

  /** The memory, which an append may replace. */
  MemorySegment segment() {
    return bytes;
  }

  long size() {
    return size;
  }

  void clear() {
    size = 0;
  }

  /** The contents. */
  Slice slice() {
    return view.set(bytes, 0, Math.toIntExact(size));
  }

  /** Points this buffer's one slice at other memory, which spares a copy. */
  Slice borrow(MemorySegment other, long offset, int length) {
    return view.set(other, offset, length);
  }

  /** Replaces the contents with a number in decimal. */
  Slice decimal(long value) {
    long start = restart(Numbers.LONGEST);
    size = Numbers.write(start, value) - start;
    return slice();
  }

  Slice decimal(double value) {
    long start = restart(Doubles.LONGEST);
    size = Doubles.write(start, value) - start;
    return slice();
  }

  private long restart(int room) {
    clear();
    extend(room);
    return bytes.address();
  }

  /** Adds bytes of no particular value, and returns the offset of the first. */
  long extend(long count) {
    long start = size;
    if (start + count > bytes.byteSize()) {
      grow(start + count);
    }
    size += count;
    return start;
  }

  private void grow(long needed) {
    long held = bytes.byteSize();
    long capacity = Math.max(Math.max(needed, LEAST_BYTES), held < SMALL ? 4 * held : held * 3 / 2);
    if (capacity > ProcessMemory.ALWAYS_SPARE && capacity > ProcessMemory.spare()) {
      throw new RdbException(
          RdbException.Reason.TOO_LARGE, "the value needs more memory than this process has spare");
    }
    Arena next = Arena.ofConfined();
    MemorySegment larger = next.allocate(capacity);
    MemorySegment.copy(bytes, 0, larger, 0, size);
    if (arena != null) {
      arena.close();
    }
    arena = next;
    bytes = larger;
  }

  void put(int value) {
    long at = extend(1);
    bytes.set(JAVA_BYTE, at, (byte) value);
  }

  void put(MemorySegment source, long offset, long count) {
    long at = extend(count);
    MemorySegment.copy(source, offset, bytes, at, count);
  }

  void put(Slice slice) {
    put(slice.segment(), slice.offset(), slice.length());
  }

  void put(Scratch other) {
    put(other.bytes, 0, other.size);
  }

  void putLittleEndian(long value, int width) {
    long at = extend(Long.BYTES);
    bytes.set(LONG, at, value);
    size = at + width;
  }

  void putBigEndian(long value, int width) {
    putLittleEndian(Long.reverseBytes(value << (Long.SIZE - Byte.SIZE * width)), width);
  }

  void putLong(long value) {
    putLittleEndian(value, Long.BYTES);
  }

  long longAt(long offset) {
    return bytes.get(LONG, offset);
  }

  void setLong(long offset, long value) {
    bytes.set(LONG, offset, value);
  }

  /** Frees the memory, and leaves an empty buffer. */
  @Override
  public void close() {
    if (arena != null) {
      arena.close();
    }
    arena = null;
    bytes = MemorySegment.NULL;
    size = 0;
  }
}

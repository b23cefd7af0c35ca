package io.holdfast.node.memory;

/**
 * A growable run of native bytes, outside {@code maxmemory}. Its owner bounds it and closes it.
 *
 * <p>Growing may move it, so an address taken from it is good only until the next append.
 */
public final class Buffer implements AutoCloseable {
  private static final long SMALLEST = 512;

  /** What {@link #reset} keeps. */
  private static final long RETAINED = 1 << 20;

  private long address;
  private long capacity;
  private long size;

  public long address() {
    return address;
  }

  public long size() {
    return size;
  }

  /** The address just past the last byte. */
  public long end() {
    return address + size;
  }

  public long capacity() {
    return capacity;
  }

  public boolean isEmpty() {
    return size == 0;
  }

  /** Makes room for {@code bytes} more and returns {@link #end}. Follow with {@link #endAt}. */
  public long ensure(long bytes) {
    if (bytes > capacity - size) {
      grow(bytes);
    }
    return address + size;
  }

  /** Sets {@link #end}, after writing into room that {@link #ensure} made. */
  public void endAt(long end) {
    size = end - address;
  }

  /** Adds {@code bytes} undefined bytes and returns their address. */
  public long extend(long bytes) {
    long at = ensure(bytes);
    size += bytes;
    return at;
  }

  /** The source must lie outside this buffer. */
  public void append(long from, long length) {
    Mem.copy(from, extend(length), length);
  }

  public void append(byte[] bytes) {
    Mem.copyIn(bytes, 0, extend(bytes.length), bytes.length);
  }

  public void appendByte(int value) {
    Mem.putByte(extend(1), value);
  }

  public void appendInt(int value) {
    Mem.putInt(extend(Integer.BYTES), value);
  }

  public void appendLong(long value) {
    Mem.putLong(extend(Long.BYTES), value);
  }

  public void truncate(long newSize) {
    size = newSize;
  }

  /** Removes the first {@code bytes} bytes. */
  public void discard(long bytes) {
    size -= bytes;
    Mem.copy(address + bytes, address, size);
  }

  /** Empties the buffer, and frees its memory if one large use left it big. */
  public void reset() {
    if (capacity > RETAINED) {
      close();
    }
    size = 0;
  }

  /** Moves the contents to a new buffer without copying, and leaves this one empty. */
  public Buffer detach() {
    Buffer taken = new Buffer();
    taken.address = address;
    taken.capacity = capacity;
    taken.size = size;
    address = capacity = size = 0;
    return taken;
  }

  public byte[] toBytes() {
    return Mem.toBytes(address, Math.toIntExact(size));
  }

  /** Frees the memory. The buffer is then empty and may be used again. */
  @Override
  public void close() {
    if (Shadow.ON && address != 0) {
      Quarantine.free(address, capacity);
    } else if (address != 0) {
      Libc.free(address);
    }
    address = capacity = size = 0;
  }

  private void grow(long bytes) {
    long wanted = Math.max(Math.max(SMALLEST, size + bytes), capacity * 2);
    address =
        Shadow.ON ? Quarantine.grow(address, capacity, wanted) : Libc.realloc(address, wanted);
    capacity = wanted;
  }
}

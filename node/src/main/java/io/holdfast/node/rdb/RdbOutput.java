package io.holdfast.node.rdb;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import org.jspecify.annotations.Nullable;

/**
 * Writes what {@link RdbInput} reads, to a file or to memory.
 *
 * <p>The format puts each count before what it counts, and the version before everything. Both are
 * left blank and filled in when known, so that no caller has to count and no value is held whole.
 */
final class RdbOutput implements AutoCloseable {
  private static final int FLUSH_BYTES = 256 * 1024;

  private final @Nullable FileChannel file;
  private final Scratch buffer = new Scratch();
  private final Scratch filling = new Scratch();

  /** How many bytes are in the file, and their checksum. */
  private long flushed;

  private long checksum;
  private int version = RdbVersion.CLASSIC;

  /** Without a file, everything stays in memory. */
  RdbOutput(@Nullable FileChannel file) {
    this.file = file;
  }

  /** Notes that what is being written needs this version or a later one. */
  void require(int needed) {
    version = Math.max(version, needed);
  }

  RdbVersion version() {
    return new RdbVersion(version);
  }

  void unsignedByte(int value) {
    buffer.put(value);
  }

  void littleEndian(long value, int width) {
    buffer.putLittleEndian(value, width);
  }

  void time(long millis) {
    buffer.putLong(millis);
  }

  void streamId(long millis, long sequence) {
    flushIfFull();
    buffer.putBigEndian(millis, Long.BYTES);
    buffer.putBigEndian(sequence, Long.BYTES);
  }

  void number(long value) {
    if (value >>> 6 == 0) {
      buffer.put((int) value);
    } else if (value >>> 14 == 0) {
      buffer.putBigEndian(0x4000 | value, Short.BYTES);
    } else {
      boolean wide = value >>> Integer.SIZE != 0;
      buffer.put(wide ? Codes.LENGTH_64 : Codes.LENGTH_32);
      buffer.putBigEndian(value, wide ? Long.BYTES : Integer.BYTES);
    }
  }

  void string(Slice string) {
    number(string.length());
    bytes(string);
  }

  void bytes(Slice bytes) {
    int done = 0;
    do {
      int step = file == null ? bytes.length() : Math.min(bytes.length() - done, FLUSH_BYTES);
      buffer.put(bytes.segment(), bytes.offset() + done, step);
      done += step;
      flushIfFull();
    } while (done < bytes.length());
  }

  void function(Slice source) {
    require(RdbVersion.FUNCTIONS);
    unsignedByte(Codes.FUNCTION);
    string(source);
  }

  /** Leaves zeros for {@link #fill}, and returns where. */
  long blank(int length) {
    for (int i = 0; i < length; i++) {
      buffer.put(0);
    }
    return flushed + buffer.size() - length;
  }

  long blankCount() {
    buffer.put(Codes.LENGTH_32);
    return blank(Integer.BYTES);
  }

  void fillCount(long blank, long count) {
    if (count >>> Integer.SIZE != 0) {
      throw new IllegalArgumentException("a value cannot have " + count + " elements");
    }
    filling.clear();
    filling.putBigEndian(count, Integer.BYTES);
    fill(blank, filling.slice());
  }

  /** A blank is flushed whole or not at all. */
  void fill(long blank, Slice bytes) {
    MemorySegment source = bytes.segment();
    if (file == null || blank >= flushed) {
      MemorySegment.copy(source, bytes.offset(), buffer.segment(), blank - flushed, bytes.length());
    } else {
      write(file, bytes, blank);
      long own = Crc64.update(0, source, bytes.offset(), bytes.offset() + bytes.length());
      checksum ^= Crc64.afterZeros(own, flushed - blank - bytes.length());
    }
  }

  /** Appends the checksum, and returns what has not gone to a file. */
  Slice finish() {
    buffer.putLong(checksum());
    flush();
    return buffer.slice();
  }

  private long checksum() {
    return Crc64.update(checksum, buffer.segment(), 0, buffer.size());
  }

  private void flushIfFull() {
    if (buffer.size() >= FLUSH_BYTES) {
      flush();
    }
  }

  private void flush() {
    if (file != null) {
      write(file, buffer.slice(), flushed);
      checksum = checksum();
      flushed += buffer.size();
      buffer.clear();
    }
  }

  private static void write(FileChannel file, Slice bytes, long position) {
    ByteBuffer left = bytes.segment().asSlice(bytes.offset(), bytes.length()).asByteBuffer();
    try {
      while (left.hasRemaining()) {
        file.write(left, position + left.position());
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @Override
  public void close() {
    buffer.close();
    filling.close();
  }
}

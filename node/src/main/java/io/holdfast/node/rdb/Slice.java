package io.holdfast.node.rdb;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.Objects;

/** A movable view of some bytes. Those that a reader hands out are always in native memory. */
public final class Slice {
  @SuppressWarnings("restricted")
  private static final MemorySegment ALL_MEMORY = MemorySegment.NULL.reinterpret(Long.MAX_VALUE);

  private MemorySegment segment = MemorySegment.NULL;
  private long offset;
  private int length;

  /** A view of an array, which is not copied. */
  public static Slice of(byte[] bytes) {
    return new Slice().set(MemorySegment.ofArray(bytes), 0, bytes.length);
  }

  /** A copy in native memory, which lasts as long as the arena. */
  public static Slice copyOf(byte[] bytes, Arena arena) {
    return new Slice().set(arena.allocateFrom(JAVA_BYTE, bytes), 0, bytes.length);
  }

  /** Moves the view to native memory, which the caller keeps alive. */
  public Slice set(long address, int length) {
    return set(ALL_MEMORY, address, length);
  }

  public Slice set(MemorySegment segment, long offset, int length) {
    Objects.checkFromIndexSize(offset, length, segment.byteSize());
    this.segment = segment;
    this.offset = offset;
    this.length = length;
    return this;
  }

  public MemorySegment segment() {
    return segment;
  }

  /** Where the bytes begin in {@link #segment}. */
  public long offset() {
    return offset;
  }

  public int length() {
    return length;
  }

  /** Where the bytes begin in native memory. */
  public long address() {
    if (!segment.isNative()) {
      throw new IllegalStateException("the bytes are on the heap");
    }
    return segment.address() + offset;
  }

  public byte[] toBytes() {
    byte[] bytes = new byte[length];
    MemorySegment.copy(segment, JAVA_BYTE, offset, bytes, 0, length);
    return bytes;
  }

  /** The bytes as Latin-1, which maps them to chars one to one. */
  @Override
  public String toString() {
    return new String(toBytes(), ISO_8859_1);
  }

  int byteAt(int index) {
    return segment.get(JAVA_BYTE, offset + index) & 0xff;
  }

  boolean matches(MemorySegment other, long from, long count) {
    return count == length
        && MemorySegment.mismatch(segment, offset, offset + length, other, from, from + count) < 0;
  }

  /** The bytes as a native segment. Those on the heap are copied. */
  MemorySegment toNative() {
    MemorySegment bytes = segment.asSlice(offset, length);
    return bytes.isNative() ? bytes : Arena.ofAuto().allocate(length).copyFrom(bytes);
  }

  /** The first bytes, quoted and escaped for a message. */
  String quoted() {
    int shown = Math.min(length, 100);
    StringBuilder text = new StringBuilder("\"");
    for (int i = 0; i < shown; i++) {
      int b = byteAt(i);
      boolean plain = b >= ' ' && b <= '~' && b != '"' && b != '\\';
      text.append(plain ? Character.toString(b) : "\\x%02x".formatted(b));
    }
    return text.append(shown < length ? "\"..." : "\"").toString();
  }
}

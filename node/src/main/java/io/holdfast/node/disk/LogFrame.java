package io.holdfast.node.disk;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.nio.ByteBuffer;
import java.util.zip.CRC32C;

/**
 * The layout of a {@link Segment}. Numbers are big-endian.
 *
 * <pre>
 * segment: | "HOLDFLOG" | format version: 4 | a frame of kind MARK | more frames |
 * frame:   | 0 CRC32C of the header: 4 | 4 kind: 1 | 5 length: 3 | 8 CRC32C of the contents: 4 |
 *          | 12 log offset: 8 | 20 flushed: 8 | 28 epoch milliseconds: 8 | 36 contents |
 * </pre>
 *
 * The header's checksum also covers the generation and the frame's position in it, so a frame is
 * good in one place only: neither a stale block nor a client's value can pass for one. {@code
 * flushed} is the position up to which the log was on disk when the frame was written. It is what
 * tells damage from the holes that a power cut leaves.
 *
 * <p>An instance is one thread's view of the frame that it is reading or writing.
 */
final class LogFrame {
  static final int VERSION = 1;
  static final int PREAMBLE_BYTES = 12;
  static final int HEADER_BYTES = 36;
  static final int LONGEST_CONTENTS = 256 << 10;

  /** Bytes of the log, which end with a whole record. An empty one only tells what is flushed. */
  static final int RECORDS = 0xF5;

  /** Bytes of the log that the next frame continues. */
  static final int PART = 0xF6;

  /** A {@link Mark}, as JSON. */
  static final int MARK = 0xF7;

  private static final long MAGIC = ByteBuffer.wrap("HOLDFLOG".getBytes(US_ASCII)).getLong();
  private static final int KIND_AND_LENGTH = 4;
  private static final int CONTENTS_CHECKSUM = 8;
  private static final int OFFSET = 12;
  private static final int FLUSHED = 20;
  private static final int TIME = 28;

  private final long generation;
  private final ByteBuffer bytes;
  private final ByteBuffer view;
  private final ByteBuffer place = ByteBuffer.allocate(2 * Long.BYTES);
  private final CRC32C checksum = new CRC32C();
  private int at;

  LogFrame(long generation, ByteBuffer bytes) {
    this.generation = generation;
    this.bytes = bytes.duplicate().clear();
    this.view = bytes.duplicate();
  }

  static ByteBuffer preamble() {
    return ByteBuffer.allocate(PREAMBLE_BYTES).putLong(MAGIC).putInt(VERSION).flip();
  }

  /** The format version of the segment that begins with these bytes, or 0 if none does. */
  static int versionOf(ByteBuffer start) {
    return start.limit() >= PREAMBLE_BYTES && start.getLong(0) == MAGIC ? start.getInt(8) : 0;
  }

  /** Puts a header before the contents at {@link #HEADER_BYTES}, and returns the whole frame. */
  ByteBuffer seal(int kind, int length, long offset, long flushed, long position) {
    bytes.putInt(KIND_AND_LENGTH, kind << 24 | length);
    bytes.putInt(CONTENTS_CHECKSUM, checksumOfContents());
    bytes.putLong(OFFSET, offset).putLong(FLUSHED, flushed);
    bytes.putLong(TIME, System.currentTimeMillis());
    bytes.putInt(0, checksumOfHeader(position));
    return view.clear().limit(HEADER_BYTES + length);
  }

  /** Looks at the header at this index, and returns whether it was written for this position. */
  boolean hasHeaderAt(int index, long position) {
    at = index;
    return kind() >= RECORDS
        && kind() <= MARK
        && length() <= LONGEST_CONTENTS
        && bytes.getInt(at) == checksumOfHeader(position);
  }

  boolean hasItsContents() {
    return bytes.getInt(at + CONTENTS_CHECKSUM) == checksumOfContents();
  }

  int kind() {
    return bytes.getInt(at + KIND_AND_LENGTH) >>> 24;
  }

  int length() {
    return bytes.getInt(at + KIND_AND_LENGTH) & 0xFF_FFFF;
  }

  /** The log's offset before this frame. */
  long offset() {
    return bytes.getLong(at + OFFSET);
  }

  /** The log's offset after it. */
  long endOffset() {
    return offset() + (kind() == MARK ? 0 : length());
  }

  long flushed() {
    return bytes.getLong(at + FLUSHED);
  }

  long writtenAt() {
    return bytes.getLong(at + TIME);
  }

  /** Good until the next call of any method. */
  ByteBuffer contents() {
    return view.clear().position(at + HEADER_BYTES).limit(at + HEADER_BYTES + length());
  }

  private int checksumOfContents() {
    checksum.reset();
    checksum.update(contents());
    return (int) checksum.getValue();
  }

  private int checksumOfHeader(long position) {
    checksum.reset();
    checksum.update(place.clear().putLong(generation).putLong(position).flip());
    checksum.update(view.clear().position(at + KIND_AND_LENGTH).limit(at + HEADER_BYTES));
    return (int) checksum.getValue();
  }
}

package io.holdfast.node.rdb;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;

import io.holdfast.node.rdb.RdbException.Reason;
import io.holdfast.node.text.Doubles;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.SequenceInputStream;
import java.io.UncheckedIOException;
import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;

/**
 * Reads the format's numbers and strings, from a stream or from memory, and words its errors.
 *
 * <pre>
 * length   00xxxxxx | 01xxxxxx xxxxxxxx | 0x80, 4 bytes | 0x81, 8 bytes     big-endian
 * string   length, bytes
 *          0xc0, 0xc1 or 0xc2, an integer of 1, 2 or 4 bytes                little-endian
 *          0xc3, compressed length, full length, LZF
 * </pre>
 */
final class RdbInput implements AutoCloseable {
  /** The longest string, which is also the most that Redis packs into one node. */
  static final int LONGEST_STRING = 1 << 30;

  private static final int WINDOW_BYTES = 64 * 1024;
  private static final int INTEGER_STRING = 0xc0;
  private static final int LZF_STRING = 0xc3;

  private final @Nullable InputStream stream;
  private final byte[] arrived;
  private final Scratch storage = new Scratch();
  private final MemorySegment window;
  private final long longestString;
  private long position;
  private long limit;

  /** How many bytes came before the window, and their checksum. */
  private long passed;

  private long checksum;
  private @Nullable Slice key;

  RdbInput(InputStream stream) {
    this.stream = stream;
    arrived = new byte[WINDOW_BYTES];
    storage.extend(WINDOW_BYTES);
    window = storage.segment();
    longestString = LONGEST_STRING;
  }

  RdbInput(MemorySegment bytes, long longestString) {
    stream = null;
    arrived = new byte[0];
    window = bytes;
    limit = bytes.byteSize();
    this.longestString = Math.min(longestString, LONGEST_STRING);
  }

  long offset() {
    return passed + position;
  }

  /** The checksum of all that has been read. */
  long checksum() {
    return Crc64.update(checksum, window, 0, position);
  }

  /** Whether input from memory has more. */
  boolean hasMore() {
    return position < limit;
  }

  /** What has not been read of a stream. */
  InputStream remainder() {
    InputStream ahead = new ByteArrayInputStream(arrived, (int) position, (int) (limit - position));
    return stream == null ? ahead : new SequenceInputStream(ahead, stream);
  }

  /** Sets the key that errors name. */
  void within(@Nullable Slice key) {
    this.key = key;
  }

  RdbException refuse(Reason reason, String cause) {
    String where = key == null ? "" : "key " + key.quoted() + ", ";
    return new RdbException(reason, cause, cause + " (" + where + "offset " + offset() + ")");
  }

  RdbException damaged(String cause) {
    return refuse(Reason.DAMAGED, cause);
  }

  RdbException unsupported(String what) {
    return refuse(Reason.UNSUPPORTED, what + " is not supported");
  }

  int unsignedByte() {
    if (position == limit) {
      refill();
    }
    return window.get(JAVA_BYTE, position++) & 0xff;
  }

  /** A signed integer. */
  long littleEndian(int width) {
    long value = 0;
    for (int i = 0; i < width; i++) {
      value = (value >>> Byte.SIZE) | ((long) unsignedByte() << 56);
    }
    return value >> (Long.SIZE - Byte.SIZE * width);
  }

  /** An unsigned integer. */
  long bigEndian(int width) {
    long value = 0;
    for (int i = 0; i < width; i++) {
      value = (value << Byte.SIZE) | unsignedByte();
    }
    return value;
  }

  long time() {
    return littleEndian(Long.BYTES);
  }

  /** Any 64 bits, in the form of a length. */
  long number() {
    return number(unsignedByte());
  }

  private long number(int first) {
    if (first < 0x40) {
      return first;
    } else if (first < 0x80) {
      return ((first & 0x3fL) << 8) | unsignedByte();
    } else if (first == Codes.LENGTH_32 || first == Codes.LENGTH_64) {
      return bigEndian(first == Codes.LENGTH_32 ? Integer.BYTES : Long.BYTES);
    }
    throw damaged("a length begins with the unknown byte " + first);
  }

  /** A number that is not negative. */
  long count() {
    long count = number();
    if (count < 0) {
      throw damaged("a count of " + Long.toUnsignedString(count) + " is impossible");
    }
    return count;
  }

  /** A string in any encoding, valid until the buffer is next used. */
  Slice string(Scratch into) {
    int first = unsignedByte();
    if (first == LZF_STRING) {
      long compressed = count();
      return inflate(compressed, stringLength(number()), into);
    } else if (first >= INTEGER_STRING && first < LZF_STRING) {
      return into.decimal(littleEndian(1 << (first - INTEGER_STRING)));
    }
    return bytes(stringLength(number(first)), into);
  }

  private int stringLength(long length) {
    if (length < 0 || length > longestString) {
      throw refuse(
          Reason.TOO_LARGE,
          "a string claims %s bytes, and the limit is %s"
              .formatted(Long.toUnsignedString(length), longestString));
    }
    return (int) length;
  }

  Slice bytes(int length, Scratch into) {
    if (stream == null && length <= limit - position) {
      position += length;
      return into.borrow(window, position - length, length);
    }
    into.clear();
    append(length, into);
    return into.slice();
  }

  private void append(long length, Scratch into) {
    for (long left = length; left > 0; ) {
      if (position == limit) {
        refill();
      }
      long step = Math.min(left, limit - position);
      into.put(window, position, step);
      position += step;
      left -= step;
    }
  }

  /**
   * Expands LZF as it arrives, so that neither length decides an allocation.
   *
   * <pre>
   * 000LLLLL, bytes                 L + 1 bytes as they are
   * LLLddddd dddddddd               L + 2 bytes again, from d + 1 back
   * 111ddddd LLLLLLLL dddddddd      L + 9 bytes again
   * </pre>
   */
  private Slice inflate(long compressed, int length, Scratch into) {
    into.clear();
    long start = offset();
    while (offset() - start < compressed && into.size() < length) {
      int control = unsignedByte();
      int run = control >> 5;
      if (run == 0) {
        append(control + 1, into);
      } else {
        run += run == 7 ? unsignedByte() + 2 : 2;
        repeat((((control & 0x1f) << 8) | unsignedByte()) + 1, run, into);
      }
    }
    if (offset() - start != compressed || into.size() != length) {
      throw damaged("a compressed string is not of its stated length");
    }
    return into.slice();
  }

  private void repeat(int distance, int run, Scratch into) {
    if (distance > into.size()) {
      throw damaged("a compressed string refers to bytes before its start");
    }
    long to = into.extend(run);
    MemorySegment out = into.segment();
    // A run may overlap its source, and then each copy doubles what the next can take.
    for (int done = 0; done < run; ) {
      int step = Math.min(run - done, distance + done);
      MemorySegment.copy(out, to - distance, out, to + done, step);
      done += step;
    }
  }

  double score(Slice text) {
    boolean plausible = text.length() > 0 && text.length() < Codes.SCORE_NAN;
    return score(!plausible ? Double.NaN : Doubles.parseLoosely(text.address(), text.length()));
  }

  double score(double score) {
    if (Double.isNaN(score)) {
      throw damaged("a score is not a number");
    }
    return score;
  }

  /**
   * Takes what has arrived and waits for no more, since a master may send nothing after the end.
   */
  private void refill() {
    int count;
    try {
      count = stream == null ? -1 : stream.read(arrived);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    if (count <= 0) {
      throw refuse(Reason.TRUNCATED, "the data ends early");
    }
    checksum = checksum();
    passed += limit;
    MemorySegment.copy(arrived, 0, window, JAVA_BYTE, 0, count);
    position = 0;
    limit = count;
  }

  @Override
  public void close() {
    storage.close();
  }
}

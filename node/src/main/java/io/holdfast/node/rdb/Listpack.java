package io.holdfast.node.rdb;

/**
 * The compact encoding of streams, and since Redis 7.0 of all small collections.
 *
 * <pre>
 * size (4), count (2), (element, its size written backwards)*, 0xff
 *
 * 0xxxxxxx            a 7-bit integer       10xxxxxx            a string, by a 6-bit length
 * 110xxxxx xxxxxxxx   a 13-bit integer      1110xxxx xxxxxxxx   by a 12-bit length
 * 0xf1 to 0xf4        of 2, 3, 4, 8 bytes   0xf0                by a length of 4 bytes
 * </pre>
 *
 * <p>A backward size has seven bits to a byte. Where it just fills two bytes or more, as 16,383
 * does, servers disagree: Redis 7.2 puts a zero before it, Redis 8.8 and Valkey 9.1 do not, and
 * neither reads the other's form (redis/redis#15151, valkey-io/valkey#3601). This class reads both
 * and writes the shorter.
 */
final class Listpack extends Packed {
  static final int HEADER_BYTES = 6;

  /** The count of a listpack that has this many elements or more. */
  static final int MANY = 0xffff;

  Listpack(RdbInput in) {
    super(in, "a listpack");
  }

  @Override
  void readHeader() {
    checkSize();
    skip(Short.BYTES);
  }

  @Override
  void advance() {
    int from = position();
    int first = unsignedByte();
    if (first < 0x80) {
      foundInteger(first);
    } else if (first < 0xc0) {
      foundString(first & 0x3f);
    } else if (first < 0xe0) {
      foundInteger((((first << 8) | unsignedByte()) << 19) >> 19);
    } else if (first < 0xf0) {
      foundString(((first & 0x0f) << 8) | unsignedByte());
    } else if (first == 0xf0) {
      foundString(littleEndian(Integer.BYTES));
    } else if (first <= 0xf4) {
      foundInteger(littleEndian(first == 0xf4 ? Long.BYTES : first - 0xef));
    } else {
      throw damaged("has the unknown encoding " + first);
    }
    int size = position() - from;
    if (isDisputed(size) && peek() == 0) {
      skip(1);
    }
    int width = backwardWidth(size);
    long stated = 0;
    for (int i = 0; i < width; i++) {
      stated = (stated << 7) | (unsignedByte() & 0x7f);
    }
    if (stated != size) {
      throw damaged("has an element that is not of its stated size");
    }
  }

  /** Whether servers disagree on how this string is packed. */
  static boolean isDisputed(Slice string) {
    return isDisputed(1L + Integer.BYTES + string.length());
  }

  private static boolean isDisputed(long size) {
    return size > 0x7f && backwardWidth(size + 1) > backwardWidth(size);
  }

  private static int backwardWidth(long size) {
    return Math.ceilDiv(Long.SIZE - Long.numberOfLeadingZeros(size), 7);
  }

  static void append(Scratch out, long value) {
    long from = out.size();
    if (value >= 0 && value < 0x80) {
      out.put((int) value);
    } else if (value >= -0x1000 && value < 0x1000) {
      out.putBigEndian(0xc000 | (value & 0x1fff), 2);
    } else if (value == (int) value) {
      out.put(0xf3);
      out.putLittleEndian(value, Integer.BYTES);
    } else {
      out.put(0xf4);
      out.putLong(value);
    }
    appendSize(out, out.size() - from);
  }

  static void append(Scratch out, Slice string) {
    long from = out.size();
    int length = string.length();
    if (length < 0x40) {
      out.put(0x80 | length);
    } else if (length < 0x1000) {
      out.putBigEndian(0xe000 | length, 2);
    } else {
      out.put(0xf0);
      out.putLittleEndian(length, Integer.BYTES);
    }
    out.put(string);
    appendSize(out, out.size() - from);
  }

  private static void appendSize(Scratch out, long size) {
    int shift = 7 * (backwardWidth(size) - 1);
    out.put((int) (size >> shift));
    for (shift -= 7; shift >= 0; shift -= 7) {
      out.put((int) (size >> shift) | 0x80);
    }
  }
}

package io.holdfast.node.rdb;

/**
 * The compact encoding of small collections from Redis 2.6 to 6.2.
 *
 * <pre>
 * size (4), the last element's offset (4), count (2), (previous size (1 or 5), element)*, 0xff
 *
 * 00xxxxxx, 01xxxxxx xxxxxxxx, 0x80 and 4 bytes   a string, by a big-endian length
 * 0xfe, 0xc0, 0xf0, 0xd0, 0xe0                    an integer of 1, 2, 3, 4 or 8 bytes
 * 0xf1 to 0xfd                                    0 to 12
 * </pre>
 */
final class Ziplist extends Packed {
  private static final int LONG_PREVIOUS_SIZE = 0xfe;

  Ziplist(RdbInput in) {
    super(in, "a ziplist");
  }

  @Override
  void readHeader() {
    checkSize();
    skip(Integer.BYTES + Short.BYTES);
  }

  @Override
  void advance() {
    if (unsignedByte() == LONG_PREVIOUS_SIZE) {
      skip(Integer.BYTES);
    }
    int first = unsignedByte();
    if (first < 0x40) {
      foundString(first);
    } else if (first < 0x80) {
      foundString(((first & 0x3f) << 8) | unsignedByte());
    } else if (first < 0xc0) {
      foundString(Integer.reverseBytes((int) littleEndian(Integer.BYTES)));
    } else if (first >= 0xf1 && first <= 0xfd) {
      foundInteger(first - 0xf1);
    } else {
      foundInteger(littleEndian(integerWidth(first)));
    }
  }

  private int integerWidth(int encoding) {
    return switch (encoding) {
      case 0xfe -> 1;
      case 0xc0 -> 2;
      case 0xf0 -> 3;
      case 0xd0 -> 4;
      case 0xe0 -> 8;
      default -> throw damaged("has the unknown encoding " + encoding);
    };
  }
}

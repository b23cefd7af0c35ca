package io.holdfast.node.rdb;

/**
 * The compact encoding of small hashes before Redis 2.6.
 *
 * <pre>
 * count (1), (length, name, length, padding's length (1), value, padding)*, 0xff
 * </pre>
 */
final class Zipmap extends Packed {
  /** A length is one byte, or this and four more. */
  private static final int LONG_LENGTH = 0xfe;

  private boolean atValue;

  Zipmap(RdbInput in) {
    super(in, "a zipmap");
  }

  @Override
  void readHeader() {
    skip(1);
    atValue = false;
  }

  @Override
  void advance() {
    int first = unsignedByte();
    long length = first == LONG_LENGTH ? littleEndian(Integer.BYTES) : first;
    int padding = atValue ? unsignedByte() : 0;
    foundString(length);
    skip(padding);
    atValue = !atValue;
  }
}

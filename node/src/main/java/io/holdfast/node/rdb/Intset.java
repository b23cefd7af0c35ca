package io.holdfast.node.rdb;

/** The compact encoding of a small set of integers: their width (4), their count (4), and each. */
final class Intset extends Packed {
  private long width;

  Intset(RdbInput in) {
    super(in, "an intset");
  }

  @Override
  void readHeader() {
    width = littleEndian(Integer.BYTES);
    long count = littleEndian(Integer.BYTES);
    if ((width != 2 && width != 4 && width != 8) || width * count != remaining()) {
      throw damaged("is not of its stated size");
    }
  }

  @Override
  boolean hasNext() {
    return remaining() > 0;
  }

  @Override
  void advance() {
    foundInteger(littleEndian((int) width));
  }
}

package io.holdfast.node.rdb;

/** A cursor over the strings and integers that one of the compact encodings packs into a string. */
abstract class Packed {
  static final int END = 0xff;

  private final RdbInput in;
  private final String name;
  private Slice bytes = new Slice();
  private int position;

  private long integer;
  private int start;

  /** The current element's length, or -1 if it is an integer. */
  private int length;

  Packed(RdbInput in, String name) {
    this.in = in;
    this.name = name;
  }

  /** Reads what comes before the first element. */
  abstract void readHeader();

  /** Reads one element, by {@link #foundInteger} or {@link #foundString}. */
  abstract void advance();

  final Packed open(Slice packed) {
    bytes = packed;
    position = 0;
    readHeader();
    return this;
  }

  boolean hasNext() {
    if (remaining() == 0) {
      throw damaged("has no end");
    }
    boolean more = peek() != END;
    if (!more && remaining() > 1) {
      throw damaged("goes on after its end");
    }
    return more;
  }

  /** The next element. An integer is spelled out in the buffer. */
  final Slice string(Scratch into) {
    step();
    return length < 0 ? into.decimal(integer) : current(into);
  }

  final long integer() {
    step();
    if (length >= 0) {
      throw damaged("has a string in place of an integer");
    }
    return integer;
  }

  final double score(Scratch spare) {
    step();
    return length < 0 ? (double) integer : in.score(current(spare));
  }

  final void step() {
    if (!hasNext()) {
      throw damaged("lacks an element");
    }
    advance();
  }

  private Slice current(Scratch into) {
    return into.borrow(bytes.segment(), bytes.offset() + start, length);
  }

  final void foundInteger(long value) {
    integer = value;
    length = -1;
  }

  final void foundString(long size) {
    start = skip(size);
    length = (int) size;
  }

  final int position() {
    return position;
  }

  final void seek(int to) {
    position = to;
  }

  final int remaining() {
    return bytes.length() - position;
  }

  /** Moves on, and returns the position that it left. */
  final int skip(long count) {
    if (count < 0 || count > remaining()) {
      throw damaged("has an element that runs past its end");
    }
    position += (int) count;
    return position - (int) count;
  }

  final int peek() {
    int next = unsignedByte();
    position--;
    return next;
  }

  final int unsignedByte() {
    return bytes.byteAt(skip(1));
  }

  /** A signed integer. */
  final long littleEndian(int width) {
    int at = skip(width);
    long value = (byte) bytes.byteAt(at + width - 1);
    for (int i = width - 2; i >= 0; i--) {
      value = (value << Byte.SIZE) | bytes.byteAt(at + i);
    }
    return value;
  }

  /** Reads the four bytes in which a ziplist or listpack states its own size. */
  final void checkSize() {
    if (littleEndian(Integer.BYTES) != bytes.length()) {
      throw damaged("is not of its stated size");
    }
  }

  final RdbException damaged(String fault) {
    return in.damaged(name + " " + fault);
  }
}

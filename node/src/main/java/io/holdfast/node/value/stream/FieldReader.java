package io.holdfast.node.value.stream;

import io.holdfast.node.text.Numbers;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;

/** Reads one entry's fields in turn, from the form that {@link Chunk} draws. */
public final class FieldReader {
  private final MemorySegment digits = Arena.ofAuto().allocate(Numbers.LONGEST);
  private final Varint sharedNames = new Varint();
  private final Varint body = new Varint();
  private boolean ownNames;
  private int left;
  private long name;
  private int nameLength;
  private long value;
  private int valueLength;

  FieldReader() {}

  /** How many fields have not been read. */
  public int remaining() {
    return left;
  }

  /** Moves to the next field, at first to the first, if there is one. */
  public boolean next() {
    if (left == 0) {
      return false;
    }
    left--;
    Varint names = ownNames ? body : sharedNames;
    nameLength = (int) names.read();
    name = names.skip(nameLength);
    long head = body.read();
    if ((head & 1) == 0) {
      valueLength = (int) (head >>> 1);
      value = body.skip(valueLength);
    } else {
      value = digits.address();
      valueLength = (int) (Numbers.write(value, head >>> 1) - value);
    }
    return true;
  }

  public long name() {
    return name;
  }

  public int nameLength() {
    return nameLength;
  }

  /** Good until the next field is read. */
  public long value() {
    return value;
  }

  public int valueLength() {
    return valueLength;
  }

  /** The two addresses are the same for an entry with its own names. */
  void open(long names, long values) {
    ownNames = names == values;
    sharedNames.moveTo(names);
    body.moveTo(values);
    left = (int) (ownNames ? body : sharedNames).read();
  }
}

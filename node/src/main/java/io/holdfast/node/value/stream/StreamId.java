package io.holdfast.node.value.stream;

import io.holdfast.node.memory.Mem;

/**
 * An entry's id: two unsigned numbers. It is a reusable holder, so that no command makes garbage.
 * One that a view returns is good until that view is next asked for the same thing.
 *
 * <pre>
 * | 0 milliseconds | 8 sequence |
 * </pre>
 */
public final class StreamId {
  public static final int BYTES = 16;

  /** The highest value of either half. */
  public static final long MOST = -1;

  private static final int SEQUENCE = 8;

  private long millis;
  private long sequence;

  public long millis() {
    return millis;
  }

  public long sequence() {
    return sequence;
  }

  public StreamId set(long millis, long sequence) {
    this.millis = millis;
    this.sequence = sequence;
    return this;
  }

  public StreamId set(StreamId other) {
    return set(other.millis, other.sequence);
  }

  public StreamId load(long address) {
    return set(Mem.getLong(address), Mem.getLong(address + SEQUENCE));
  }

  public void store(long address) {
    Mem.putLong(address, millis);
    Mem.putLong(address + SEQUENCE, sequence);
  }

  public boolean isZero() {
    return (millis | sequence) == 0;
  }

  /** Steps to the next id, or returns false if there is none. */
  public boolean increment() {
    if ((millis & sequence) == MOST) {
      return false;
    }
    millis += ++sequence == 0 ? 1 : 0;
    return true;
  }

  /** Steps to the previous id, or returns false if there is none. */
  public boolean decrement() {
    if (isZero()) {
      return false;
    }
    millis -= sequence-- == 0 ? 1 : 0;
    return true;
  }

  public int compare(StreamId other) {
    return compare(other.millis, other.sequence);
  }

  /** Compares this id with a stored one. */
  int compareAt(long address) {
    return compare(Mem.getLong(address), Mem.getLong(address + SEQUENCE));
  }

  private int compare(long otherMillis, long otherSequence) {
    return millis != otherMillis
        ? Long.compareUnsigned(millis, otherMillis)
        : Long.compareUnsigned(sequence, otherSequence);
  }

  @Override
  public String toString() {
    return Long.toUnsignedString(millis) + "-" + Long.toUnsignedString(sequence);
  }
}

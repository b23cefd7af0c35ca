package io.holdfast.node.value.zset;

import io.holdfast.node.memory.Mem;
import io.holdfast.node.store.Entry;
import io.holdfast.node.store.Type;
import io.holdfast.node.value.Packed;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * A small sorted set, in order inside its item.
 *
 * <pre>
 * Value:   | members: 1 | elements
 * Element: | member's length, plus NARROW if the score is exact as a float: 1 | member | score: 4 or 8
 * </pre>
 */
final class PackedForm implements Form {
  static final int MOST_MEMBERS = 128;
  static final int LONGEST_MEMBER = 64;

  private static final int FIRST = 1;
  private static final int NARROW = 0x80;

  private @Nullable Entry entry;
  private long found;
  private int foundRank;

  PackedForm at(Entry entry) {
    this.entry = entry;
    return this;
  }

  /** Replaces what the key holds with a set of no members. */
  void create() {
    Mem.putByte(entry().put(Type.ZSET, FIRST, Entry.NEVER), 0);
  }

  @Override
  public long size() {
    return Mem.getUnsignedByte(entry().valueAddress());
  }

  @Override
  public double find(long address, int length, long hash) {
    long element = first();
    for (int rank = 0, size = (int) size(); rank < size; rank++, element = next(element)) {
      if (length(element) == length && Mem.equal(element + 1, address, length)) {
        found = element;
        foundRank = rank;
        return score(element);
      }
    }
    return Double.NaN;
  }

  @Override
  public long rankOfFound() {
    return foundRank;
  }

  @Override
  public void rescoreFound(long address, int length, double score) {
    removeFound();
    add(address, length, 0, score);
  }

  @Override
  public void removeFound() {
    splice(found, next(found) - found, 0, -1);
  }

  @Override
  public void add(long address, int length, long hash, double score) {
    countBefore(score, address, length);
    write(found, address, length, score);
  }

  /** Adds members that come after all the others. */
  void append(Rows rows) {
    for (int i = 0; i < rows.size(); i++) {
      long end = entry().valueAddress() + entry().valueLength();
      write(end, rows.address(i), rows.length(i), rows.score(i));
    }
  }

  @Override
  public long countBefore(double score, long address, int length) {
    long element = first();
    int rank = 0;
    for (int size = (int) size(); rank < size; rank++, element = next(element)) {
      double its = score(element);
      if (its > score
          || (its == score && Mem.compare(element + 1, length(element), address, length) >= 0)) {
        break;
      }
    }
    found = element;
    return rank;
  }

  @Override
  public void read(long first, int count, Rows out) {
    out.members.clear();
    long element = skip(first(), first);
    for (int i = 0; i < count; i++, element = next(element)) {
      out.members.add(element + 1, length(element));
      out.scores[i] = score(element);
    }
  }

  @Override
  public void removeRange(long first, long count) {
    long from = skip(first(), first);
    splice(from, skip(from, count) - from, 0, (int) -count);
  }

  private void write(long before, long address, int length, double score) {
    boolean narrow = (double) (float) score == score;
    long element = splice(before, 0, 1 + length + (narrow ? Float.BYTES : Double.BYTES), 1);
    Mem.putByte(element, narrow ? length | NARROW : length);
    Mem.copy(address, element + 1, length);
    if (narrow) {
      Mem.putInt(element + 1 + length, Float.floatToRawIntBits((float) score));
    } else {
      Mem.putDouble(element + 1 + length, score);
    }
  }

  /** Returns where {@code at} now is. */
  private long splice(long at, long removed, int added, int members) {
    int offset = (int) (at - entry().valueAddress());
    long value = Packed.splice(entry(), offset, (int) removed, added);
    Mem.putByte(value, Mem.getUnsignedByte(value) + members);
    return value + offset;
  }

  private long first() {
    return entry().valueAddress() + FIRST;
  }

  private Entry entry() {
    return Objects.requireNonNull(entry);
  }

  private static long skip(long from, long count) {
    long element = from;
    for (int i = 0; i < count; i++) {
      element = next(element);
    }
    return element;
  }

  private static long next(long element) {
    return element + 1 + length(element) + (isNarrow(element) ? Float.BYTES : Double.BYTES);
  }

  private static int length(long element) {
    return Mem.getUnsignedByte(element) & ~NARROW;
  }

  private static double score(long element) {
    long at = element + 1 + length(element);
    return isNarrow(element) ? Float.intBitsToFloat(Mem.getInt(at)) : Mem.getDouble(at);
  }

  private static boolean isNarrow(long element) {
    return Mem.getByte(element) < 0;
  }
}

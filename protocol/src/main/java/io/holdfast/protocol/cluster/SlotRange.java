package io.holdfast.protocol.cluster;

import io.holdfast.protocol.Slots;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;

/** The hash slots from {@code first} to {@code last}, both included. */
public record SlotRange(int first, int last) {
  public static final SlotRange ALL = new SlotRange(0, Slots.COUNT - 1);

  public SlotRange {
    if (first < 0 || last < first || last >= Slots.COUNT) {
      throw new IllegalArgumentException("no such range of slots: " + first + "-" + last);
    }
  }

  public static int count(List<SlotRange> ranges) {
    return ranges.stream().mapToInt(range -> range.last - range.first + 1).sum();
  }

  public static BitSet toBits(List<SlotRange> ranges) {
    BitSet bits = new BitSet();
    ranges.forEach(range -> bits.set(range.first, range.last + 1));
    return bits;
  }

  /** The fewest ranges that cover these slots, in order. */
  public static List<SlotRange> of(BitSet bits) {
    List<SlotRange> ranges = new ArrayList<>();
    for (int first = bits.nextSetBit(0); first >= 0; ) {
      int end = bits.nextClearBit(first);
      ranges.add(new SlotRange(first, end - 1));
      first = bits.nextSetBit(end);
    }
    return List.copyOf(ranges);
  }

  public static List<SlotRange> plus(List<SlotRange> some, List<SlotRange> more) {
    BitSet bits = toBits(some);
    bits.or(toBits(more));
    return of(bits);
  }

  public static List<SlotRange> minus(List<SlotRange> some, List<SlotRange> fewer) {
    BitSet bits = toBits(some);
    bits.andNot(toBits(fewer));
    return of(bits);
  }

  @Override
  public String toString() {
    return first == last ? Integer.toString(first) : first + "-" + last;
  }
}

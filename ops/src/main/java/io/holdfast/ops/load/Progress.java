package io.holdfast.ops.load;

import io.holdfast.protocol.cluster.SlotRange;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;

/**
 * How far a load has come for each slot. It is stored on every shard, as JSON, as the load's mark.
 *
 * <p>"These slots have every change up to here" stays true wherever the slots move, so the marks of
 * all shards can be merged by taking the furthest for each slot.
 *
 * @param version of this format
 * @param batch counts the batches; each reaches every shard before the next is begun
 * @param groups disjoint, and together all the slots of the load
 */
public record Progress(int version, long batch, List<Group> groups) {
  static final int VERSION = 1;

  private static final Comparator<Cursor> BY_OFFSET = Comparator.comparingLong(Cursor::offset);

  /** Slots that have come equally far. */
  public record Group(List<SlotRange> slots, Cursor cursor) {}

  static Progress none(BitSet slots) {
    return new Progress(VERSION, 0, List.of(new Group(SlotRange.of(slots), Cursor.START)));
  }

  /** Where the source's changes must be taken up again. */
  public Cursor least() {
    return cursors().min(BY_OFFSET).orElseThrow();
  }

  public Cursor furthest() {
    return cursors().max(BY_OFFSET).orElseThrow();
  }

  Progress inBatch(long number) {
    return new Progress(VERSION, number, groups);
  }

  /** With these slots brought up to the cursor, unless they are past it. */
  Progress advance(List<SlotRange> slots, Cursor cursor) {
    List<Group> next = new ArrayList<>();
    List<SlotRange> reached = List.of();
    for (Group group : groups) {
      int order = BY_OFFSET.compare(group.cursor(), cursor);
      List<SlotRange> left =
          order > 0
              ? group.slots()
              : order == 0 ? List.of() : SlotRange.minus(group.slots(), slots);
      reached = SlotRange.plus(reached, SlotRange.minus(group.slots(), left));
      if (!left.isEmpty()) {
        next.add(new Group(left, group.cursor()));
      }
    }
    if (!reached.isEmpty()) {
      next.add(new Group(reached, cursor));
    }
    return new Progress(VERSION, batch, next);
  }

  Progress merge(Progress other) {
    Progress merged = inBatch(Math.max(batch, other.batch));
    for (Group group : other.groups) {
      merged = merged.advance(group.slots(), group.cursor());
    }
    return merged;
  }

  private Stream<Cursor> cursors() {
    return groups.stream().map(Group::cursor);
  }
}

package io.holdfast.chaos.sim;

import io.holdfast.node.cluster.SlotLayout;
import io.holdfast.protocol.cluster.SlotRange;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/**
 * All that a node stores: its shard's own sequence of writes, which never moves; the slot layout;
 * and one more sequence for each slot that clients use.
 */
record Contents(Data data, SlotLayout layout, Map<Integer, Data> slots) {
  static final Contents EMPTY = new Contents(Data.EMPTY, SlotLayout.WHOLE, Map.of());

  /** Stands for the shard's own sequence where a slot is asked for. */
  static final int NO_SLOT = -1;

  Data of(int slot) {
    return slot == NO_SLOT ? data : slots.getOrDefault(slot, Data.EMPTY);
  }

  Contents write(int slot, long write) {
    return with(slot, of(slot).with(write));
  }

  /** A snapshot is commands: on top of leftovers it makes something that no client wrote. */
  Contents load(int slot, Data image) {
    return with(slot, slots.containsKey(slot) ? of(slot).with(-1) : image);
  }

  Contents with(SlotLayout next) {
    return new Contents(data, next, layout.wouldUncover(next) ? swept().slots : slots);
  }

  Contents swept() {
    Map<Integer, Data> kept = new TreeMap<>(slots);
    kept.keySet().removeIf(slot -> !covers(layout.owned(), slot));
    return new Contents(data, layout, kept);
  }

  boolean pauses(int slot) {
    return covers(layout.paused(), slot);
  }

  boolean owns(int slot) {
    return slot == NO_SLOT || covers(layout.owned(), slot);
  }

  static boolean covers(List<SlotRange> ranges, int slot) {
    for (SlotRange range : ranges) {
      if (range.first() <= slot && slot <= range.last()) {
        return true;
      }
    }
    return false;
  }

  private Contents with(int slot, Data next) {
    if (slot == NO_SLOT) {
      return new Contents(next, layout, slots);
    }
    Map<Integer, Data> changed = new TreeMap<>(slots);
    changed.put(slot, next);
    return new Contents(data, layout, changed);
  }
}

package io.holdfast.node.exec;

import io.holdfast.node.cluster.SlotLayout;
import io.holdfast.protocol.Slots;
import io.holdfast.protocol.cluster.SlotRange;
import java.util.BitSet;
import java.util.List;

/**
 * A {@link SlotLayout} in the form that commands consult. The engine's table is replaced only with
 * every partition held, so one that is read under a command's locks holds for that command.
 */
public final class SlotTable {
  public static final SlotTable WHOLE = new SlotTable(SlotLayout.WHOLE);

  /** What a slot is to this node's shard. */
  public enum State {
    MINE,
    /** It is changing hands: reads and writes wait. */
    PAUSED,
    ELSEWHERE
  }

  private final SlotLayout layout;
  private final BitSet owned;
  private final BitSet paused;
  private final boolean anyElsewhere;
  private final boolean ownsAll;

  public SlotTable(SlotLayout layout) {
    this.layout = layout;
    this.owned = SlotRange.toBits(layout.owned());
    this.paused = SlotRange.toBits(layout.paused());
    this.anyElsewhere = owned.cardinality() < Slots.COUNT;
    this.ownsAll = paused.isEmpty() && !anyElsewhere;
  }

  public SlotLayout layout() {
    return layout;
  }

  /** Whether every slot is {@link State#MINE}, so that no key's slot need be worked out. */
  public boolean ownsAll() {
    return ownsAll;
  }

  /** Sums up a shard's slots, in the same way on every node. */
  public static int stamp(List<SlotRange> owned) {
    return SlotRange.of(SlotRange.toBits(owned)).stream()
        .mapToInt(range -> range.first() * Slots.COUNT + range.last() + 1)
        .reduce(0, (sum, range) -> 31 * sum + range);
  }

  /** Whether another shard owns any slot. */
  public boolean anyElsewhere() {
    return anyElsewhere;
  }

  /** Whether any slot is {@link State#PAUSED}. */
  public boolean isPaused() {
    return !paused.isEmpty();
  }

  public State of(int slot) {
    return paused.get(slot) ? State.PAUSED : owned.get(slot) ? State.MINE : State.ELSEWHERE;
  }
}

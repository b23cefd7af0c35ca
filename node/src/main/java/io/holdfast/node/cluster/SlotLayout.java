package io.holdfast.node.cluster;

import io.holdfast.protocol.cluster.SlotRange;
import java.util.List;

/**
 * Which slots a shard's data stands for. It is part of that data: only a record in the log changes
 * it and every snapshot carries it, so each copy knows which of its keys are not the shard's.
 *
 * @param moving the slots that {@code stage} is about, if it is about a move
 */
public record SlotLayout(List<SlotRange> owned, Stage stage, List<SlotRange> moving) {
  /** The layout of a node that stands alone, or has yet to be told another. */
  public static final SlotLayout WHOLE = settled(List.of(SlotRange.ALL));

  /** What the store holds besides the keys that it serves. */
  public enum Stage {
    /** Nothing. A move starts only from here. */
    SETTLED,
    /** The moving slots are still owned, but paused until the map shows the move's outcome. */
    LEAVING,
    /** Part of the moving slots, hidden. */
    ARRIVING,
    /** All of them, hidden and paused until the map shows the move's outcome. */
    ARRIVED,
    /** Hidden keys of other shards' slots, which the master is deleting. */
    SWEEPING
  }

  public SlotLayout {
    owned = List.copyOf(owned);
    moving = List.copyOf(moving);
  }

  public static SlotLayout settled(List<SlotRange> owned) {
    return new SlotLayout(owned, Stage.SETTLED, List.of());
  }

  public SlotLayout at(Stage next, List<SlotRange> slots) {
    return new SlotLayout(owned, next, slots);
  }

  /** The layout once the map shows no move, and gives the shard {@code slots}. */
  public SlotLayout endingWith(List<SlotRange> slots) {
    boolean leftovers =
        stage == Stage.SWEEPING || !SlotRange.minus(SlotRange.plus(owned, moving), slots).isEmpty();
    return new SlotLayout(slots, leftovers ? Stage.SWEEPING : Stage.SETTLED, List.of());
  }

  /**
   * Whether {@code next} would uncover keys that are stale or incomplete, which must go first. No
   * move leads there; a forced failover or a snapshot from another cluster can.
   */
  public boolean wouldUncover(SlotLayout next) {
    return switch (stage) {
      case SETTLED, LEAVING, ARRIVED -> false;
      case ARRIVING, SWEEPING -> !SlotRange.minus(next.owned, owned).isEmpty();
    };
  }

  /**
   * The slots that this data serves, and that are not among a shard's although no move took them.
   */
  List<SlotRange> strays(List<SlotRange> slots) {
    return SlotRange.minus(owned, SlotRange.plus(slots, moving));
  }

  /** The slots for which every command waits. */
  public List<SlotRange> paused() {
    return stage == Stage.LEAVING || stage == Stage.ARRIVED ? moving : List.of();
  }
}

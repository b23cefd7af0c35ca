package io.holdfast.protocol.cluster;

import io.holdfast.protocol.Address;
import java.util.List;

/**
 * Slots on their way from one shard to another. Both shards list it, and it ends as soon as either
 * opens a new epoch: so a move belongs to two masters, and commits only if both are still masters.
 *
 * @param id the version of the map that started it
 * @param sourceAddress where the source's master listens
 */
public record Move(
    long id,
    String source,
    Address sourceAddress,
    String target,
    List<SlotRange> slots,
    Phase phase) {

  /** The reason that a target gives when the slots do not fit. Trying again will not help. */
  public static final String NO_ROOM = "has no room for the slots; raise its maxmemory";

  /** Each phase ends when both masters have reported it finished. The last ends in the commit. */
  public enum Phase {
    /** Both delete what earlier moves left behind. */
    PREPARING,
    /** The target takes a snapshot of the slots and follows their changes, until it is close. */
    COPYING,
    /** The slots are paused, and both in-sync sets take the rest. */
    SWITCHING
  }

  public Move {
    slots = List.copyOf(slots);
  }

  public Move in(Phase next) {
    return new Move(id, source, sourceAddress, target, slots, next);
  }
}

package io.holdfast.ops.admin;

import io.holdfast.ops.terminal.Failure;
import io.holdfast.protocol.Slots;
import io.holdfast.protocol.cluster.NodeInfo;
import io.holdfast.protocol.cluster.Shard;
import io.holdfast.protocol.cluster.SlotRange;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.PriorityQueue;
import java.util.Queue;
import java.util.stream.Collectors;

/** Plans which slots go where, so that shards hold them in proportion to their memory. */
final class SlotPlanner {
  private static final int RANGES_SHOWN = 4;

  /** One move. */
  record Step(String source, String target, List<SlotRange> slots) {}

  /** One shard's part of the slots, as it is and as it is to be. */
  private static final class Share {
    final Shard shard;
    final long memory;
    List<SlotRange> slots;
    int quota;

    Share(Shard shard, int quota) {
      this.shard = shard;
      this.memory = memory(shard);
      this.slots = shard.slots();
      this.quota = quota;
    }

    int surplus() {
      return SlotRange.count(slots) - quota;
    }
  }

  private SlotPlanner() {}

  /** A shard can hold only what its smallest node can. A standby sets no limit, unless it leads. */
  static long memory(Shard shard) {
    return shard.nodes().stream()
        .filter(node -> !node.standby() || node.equals(shard.masterNode()))
        .mapToLong(NodeInfo::maxmemory)
        .min()
        .orElseThrow();
  }

  /** The fewest moves of slots that give every shard its share. */
  static List<Step> rebalance(Collection<Shard> shards) {
    List<Share> shares = shards.stream().map(shard -> new Share(shard, 0)).toList();
    deal(Slots.COUNT, shares);
    return steps(shares);
  }

  /**
   * The moves that give one shard's slots to the others, the emptiest first. No other slot moves.
   */
  static List<Step> drain(Shard drained, Collection<Shard> shards) {
    List<Share> shares = new ArrayList<>();
    for (Shard shard : shards) {
      if (!shard.name().equals(drained.name())) {
        shares.add(new Share(shard, SlotRange.count(shard.slots())));
      }
    }
    if (shares.isEmpty()) {
      throw new Failure("shard " + drained.name() + " is the only one; start another first");
    }
    deal(SlotRange.count(drained.slots()), shares);
    shares.add(new Share(drained, 0));
    return steps(shares);
  }

  static int slots(List<Step> steps) {
    return steps.stream().mapToInt(step -> SlotRange.count(step.slots())).sum();
  }

  static String describe(List<SlotRange> slots) {
    String first =
        slots.stream()
            .limit(RANGES_SHOWN)
            .map(SlotRange::toString)
            .collect(Collectors.joining(" "));
    int more = slots.size() - RANGES_SHOWN;
    return slots.isEmpty() ? "-" : more > 0 ? first + " and " + more + " more" : first;
  }

  /** Each slot goes to the shard that it fills least; of equals, to one that has it already. */
  private static void deal(int slots, List<Share> shares) {
    Queue<Share> queue =
        new PriorityQueue<>(
            Comparator.comparingDouble((Share share) -> (share.quota + 1.0) / share.memory)
                .thenComparing(share -> share.surplus() <= 0)
                .thenComparing(share -> share.shard.name()));
    queue.addAll(shares);
    for (int left = slots; left > 0; left--) {
      Share next = queue.remove();
      next.quota++;
      queue.add(next);
    }
  }

  private static List<Step> steps(List<Share> shares) {
    List<Step> steps = new ArrayList<>();
    for (Share target : shares.reversed()) {
      for (Share source : shares) {
        int count = Math.min(source.surplus(), -target.surplus());
        if (count > 0) {
          List<SlotRange> slots = highest(count, source.slots);
          source.slots = SlotRange.minus(source.slots, slots);
          target.slots = SlotRange.plus(target.slots, slots);
          steps.add(new Step(source.shard.name(), target.shard.name(), slots));
        }
      }
    }
    return steps;
  }

  private static List<SlotRange> highest(int count, List<SlotRange> slots) {
    BitSet bits = SlotRange.toBits(slots);
    bits.clear(0, bits.stream().skip(bits.cardinality() - count).findFirst().orElseThrow());
    return SlotRange.of(bits);
  }
}

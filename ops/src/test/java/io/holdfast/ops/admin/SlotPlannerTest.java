package io.holdfast.ops.admin;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.holdfast.protocol.Address;
import io.holdfast.protocol.Slots;
import io.holdfast.protocol.cluster.Member;
import io.holdfast.protocol.cluster.NodeInfo;
import io.holdfast.protocol.cluster.Shard;
import io.holdfast.protocol.cluster.SlotRange;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class SlotPlannerTest {
  @Test
  void slotsFollowMemory() {
    List<Shard> shards = List.of(shard("a", 1, SlotRange.ALL), shard("b", 1), shard("c", 2));
    List<Shard> after = carryOut(SlotPlanner.rebalance(shards), shards);
    assertThat(counts(after)).containsExactly(4096, 4096, 8192);
    assertThat(SlotPlanner.rebalance(after)).isEmpty();
  }

  @Test
  void aNewShardTakesItsShareAndNothingElseMoves() {
    List<Shard> shards = new ArrayList<>(List.of(shard("first", 1, SlotRange.ALL)));
    for (int count = 2; count <= 12; count++) {
      String name = "new-" + (100 - count);
      shards.add(shard(name, 1));
      List<SlotPlanner.Step> plan = SlotPlanner.rebalance(shards);
      assertThat(plan).allMatch(step -> step.target().equals(name));
      assertThat(SlotPlanner.slots(plan)).isEqualTo(Slots.COUNT / count);
      shards = new ArrayList<>(carryOut(plan, shards));
    }
  }

  @Test
  void aDrainFillsTheEmptiestAndMovesOnlyItsOwnSlots() {
    Shard drained = shard("a", 1, new SlotRange(0, 999));
    List<Shard> shards =
        List.of(
            drained,
            shard("b", 1, new SlotRange(1000, 1999)),
            shard("c", 1, new SlotRange(2000, 16_383)));
    assertThat(counts(carryOut(SlotPlanner.drain(drained, shards), shards)))
        .containsExactly(0, 2000, 14_384);
    assertThatThrownBy(() -> SlotPlanner.drain(drained, List.of(drained)))
        .hasMessageContaining("only one");
  }

  @Test
  void aSmallStandbyDoesNotShrinkItsShardsShare() {
    assertThat(SlotPlanner.memory(shard("a", 4))).isEqualTo(4L << 30);
  }

  private static List<Shard> carryOut(List<SlotPlanner.Step> plan, List<Shard> shards) {
    return shards.stream()
        .map(
            shard -> {
              List<SlotRange> slots = shard.slots();
              for (SlotPlanner.Step step : plan) {
                slots =
                    step.target().equals(shard.name())
                        ? SlotRange.plus(slots, step.slots())
                        : SlotRange.minus(slots, step.slots());
              }
              return shard.with(slots, null, 1);
            })
        .toList();
  }

  private static List<Integer> counts(List<Shard> shards) {
    return shards.stream().map(shard -> SlotRange.count(shard.slots())).toList();
  }

  private static Shard shard(String name, long gigabytes, SlotRange... slots) {
    Member master = new Member(name, 1);
    NodeInfo node = new NodeInfo(master, new Address(name, 1), 0, 0, gigabytes << 30, false);
    NodeInfo standby =
        new NodeInfo(new Member(name + "-standby", 1), new Address(name, 2), 0, 0, 1 << 20, true);
    return new Shard(
        name,
        1,
        Shard.Phase.SERVING,
        master,
        List.of(master),
        1,
        List.of(slots),
        List.of(node, standby),
        List.of(),
        null,
        false,
        null,
        List.of(),
        List.of());
  }
}

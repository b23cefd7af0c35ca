package io.holdfast.node.forward;

import io.holdfast.node.exec.SlotTable;
import io.holdfast.protocol.Slots;
import io.holdfast.protocol.cluster.ClusterMap;
import io.holdfast.protocol.cluster.Shard;
import io.holdfast.protocol.cluster.SlotRange;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One version of the map as one node sees it, arranged for finding a slot's shard. */
public final class Routes {
  private final ClusterMap map;
  private final String self;
  private final List<Shard> shards;
  private final List<Shard> owners;
  private final short[] ownerOfSlot = new short[Slots.COUNT];
  private final @Nullable Shard home;
  private final boolean leads;
  private final boolean homeOwnsAll;
  private final int layoutHash;
  private final int mastersHash;

  /** {@code self} is the node's id, which for a proxy is in no map. */
  Routes(ClusterMap map, String self) {
    this.map = map;
    this.self = self;
    this.shards = List.copyOf(map.shards().values());
    this.owners = shards.stream().filter(shard -> !shard.slots().isEmpty()).toList();
    for (int i = 0; i < owners.size(); i++) {
      for (SlotRange range : owners.get(i).slots()) {
        Arrays.fill(ownerOfSlot, range.first(), range.last() + 1, (short) i);
      }
    }
    this.home = map.shardOf(self).orElse(null);
    this.layoutHash =
        owners.stream()
            .map(owner -> List.of(owner.name(), SlotTable.stamp(owner.slots())))
            .toList()
            .hashCode();
    this.mastersHash =
        layoutHash + owners.stream().map(owner -> owner.master().toString()).toList().hashCode();
    this.leads = home != null && home.master().id().equals(self);
    this.homeOwnsAll = owners.size() == 1 && isHome(owners.getFirst());
  }

  public ClusterMap map() {
    return map;
  }

  public String self() {
    return self;
  }

  /** Whether there are slots' owners to look up. */
  public boolean isKnown() {
    return !owners.isEmpty();
  }

  public Shard ownerOf(int slot) {
    return owners.get(ownerOfSlot[slot]);
  }

  @SuppressWarnings("ReferenceEquality") // Both come from the one map.
  public boolean isHome(Shard shard) {
    return shard == home;
  }

  /** Whether this node is its shard's master, or the one being replaced. */
  public boolean leads() {
    return leads;
  }

  /** This node's shard. A proxy has none. */
  @Nullable Shard home() {
    return home;
  }

  boolean homeOwnsAll() {
    return homeOwnsAll;
  }

  /** Whether the keys are spread over several shards. */
  boolean isSharded() {
    return owners.size() > 1;
  }

  /** Every shard, whether or not it has slots. */
  List<Shard> shards() {
    return shards;
  }

  /** The shards that have slots. */
  List<Shard> owners() {
    return owners;
  }

  @Nullable Shard shard(String name) {
    return map.shards().get(name);
  }

  /** Changes when a slot changes hands, and is the same on every node. */
  int layoutHash() {
    return layoutHash;
  }

  /** The same, but it changes too when a shard with slots gets another master. */
  int mastersHash() {
    return mastersHash;
  }
}

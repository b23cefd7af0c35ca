package io.holdfast.client;

import io.holdfast.protocol.Address;
import io.holdfast.protocol.cluster.SlotRange;
import java.util.List;

/**
 * Which nodes serve which slots, whatever kind of server said so. Slots without a master are left
 * out.
 */
record Topology(Kind kind, List<Group> groups) {
  /** How freely one command may mix keys. */
  enum Kind {
    /** One shard has every key. */
    SINGLE,
    /** Several Holdfast shards: a read may mix the slots of one shard. */
    SHARDED,
    /** Redis Cluster: a command keeps to one slot. */
    CLUSTER
  }

  /** A master, the replicas fit to read from, and their slots. */
  record Group(Address master, List<Address> replicas, List<SlotRange> slots) {}

  static Topology single(Address master, List<Address> replicas) {
    return new Topology(Kind.SINGLE, List.of(new Group(master, replicas, List.of(SlotRange.ALL))));
  }
}

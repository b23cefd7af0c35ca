package io.holdfast.client;

import io.holdfast.protocol.Address;
import io.holdfast.protocol.cluster.ClusterEvent;
import io.holdfast.protocol.cluster.SlotRange;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;

/** What a client reads of the JSON that the sentinels publish. It passes over every other field. */
final class Published {
  private Published() {}

  /** A cluster map. Its id is empty until the cluster has been founded. */
  record ShardMap(String clusterId, long version, List<String> shards, Topology topology) {
    static final ShardMap EMPTY =
        new ShardMap("", 0, List.of(), new Topology(Topology.Kind.SHARDED, List.of()));

    boolean founded() {
      return !clusterId.isEmpty();
    }
  }

  static ShardMap map(String json) {
    JsonTree map = JsonTree.parse(json);
    Map<String, JsonTree> shards = map.get("shards").fields();
    List<Topology.Group> groups =
        shards.values().stream()
            .filter(shard -> shard.get("phase").text().equals("SERVING"))
            .map(Published::group)
            .toList();
    return new ShardMap(
        map.get("clusterId").text(),
        map.get("version").number(),
        List.copyOf(shards.keySet()),
        new Topology(shards.size() == 1 ? Topology.Kind.SINGLE : Topology.Kind.SHARDED, groups));
  }

  static ClusterEvent event(String json) {
    JsonTree event = JsonTree.parse(json);
    return new ClusterEvent(
        event.get("number").number(),
        event.get("timeMillis").number(),
        event.get("name").text(),
        event.get("payload").text(),
        Collections.emptySortedMap());
  }

  private static Topology.Group group(JsonTree shard) {
    Address master = null;
    List<Address> replicas = new ArrayList<>();
    for (JsonTree node : shard.get("nodes").items()) {
      JsonTree member = node.get("member");
      Address address = Address.parse(node.get("address").text());
      if (member.get("id").equals(shard.get("master").get("id"))) {
        master = address;
      } else if (!"true".equals(node.get("standby").value())
          && shard.get("inSync").items().contains(member)
          && !shard.get("down").items().contains(member)) {
        replicas.add(address);
      }
    }
    if (master == null) {
      throw new IllegalArgumentException("a shard's master is not among its nodes");
    }
    List<SlotRange> slots =
        shard.get("slots").items().stream()
            .map(
                range ->
                    new SlotRange(
                        (int) range.get("first").number(), (int) range.get("last").number()))
            .toList();
    return new Topology.Group(master, List.copyOf(replicas), slots);
  }
}

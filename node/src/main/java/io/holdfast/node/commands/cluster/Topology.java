package io.holdfast.node.commands.cluster;

import static java.util.Comparator.comparingInt;

import io.holdfast.node.command.CommandException;
import io.holdfast.node.command.Reply;
import io.holdfast.protocol.Slots;
import io.holdfast.protocol.cluster.ClusterMap;
import io.holdfast.protocol.cluster.NodeInfo;
import io.holdfast.protocol.cluster.Shard;
import io.holdfast.protocol.cluster.SlotRange;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.stream.Stream;

/**
 * The map in Redis Cluster's forms. Every slot stays listed through a failover, since clients
 * discard a map with a gap, and a replica that serves no reads counts as failed.
 */
record Topology(ClusterMap map, String self) {
  private record Span(SlotRange range, Shard shard) {}

  /** The state is {@code ok} even with a shard down: the others go on serving. */
  String info(ConfigEpoch epoch) {
    long myEpoch = epoch.in(map);
    int assigned = all().stream().mapToInt(shard -> SlotRange.count(shard.slots())).sum();
    int failed =
        all().stream()
            .filter(shard -> !serves(shard, shard.masterNode()))
            .mapToInt(shard -> SlotRange.count(shard.slots()))
            .sum();
    return String.join(
        "\r\n",
        "cluster_state:" + (assigned == Slots.COUNT ? "ok" : "fail"),
        "cluster_slots_assigned:" + assigned,
        "cluster_slots_ok:" + (assigned - failed),
        "cluster_slots_pfail:0",
        "cluster_slots_fail:" + failed,
        "cluster_known_nodes:" + all().stream().flatMap(this::listed).count(),
        "cluster_size:" + all().stream().filter(shard -> !shard.slots().isEmpty()).count(),
        "cluster_current_epoch:" + Math.max(map.version(), myEpoch),
        "cluster_my_epoch:" + myEpoch,
        "");
  }

  String nodes() {
    StringBuilder text = new StringBuilder();
    all()
        .forEach(
            shard -> listed(shard).forEach(node -> text.append(line(shard, node)).append('\n')));
    return text.toString();
  }

  void replicas(String masterId, Reply reply) {
    Shard shard = shardOf(masterId);
    if (!masterId.equals(shard.master().id())) {
      throw CommandException.error("The specified node is not a master");
    }
    List<String> lines = listed(shard).skip(1).map(node -> line(shard, node)).toList();
    reply.array(lines.size());
    lines.forEach(reply::bulk);
  }

  Shard shardOf(String nodeId) {
    return map.shardOf(nodeId).orElseThrow(() -> CommandException.error("Unknown node " + nodeId));
  }

  void slots(Reply reply) {
    List<Span> spans = new ArrayList<>();
    all().forEach(shard -> shard.slots().forEach(range -> spans.add(new Span(range, shard))));
    spans.sort(comparingInt(span -> span.range().first()));
    reply.array(spans.size());
    for (Span span : spans) {
      Shard shard = span.shard();
      List<NodeInfo> nodes =
          listed(shard).filter(node -> leads(shard, node) || serves(shard, node)).toList();
      reply.array(2L + nodes.size());
      reply.integer(span.range().first());
      reply.integer(span.range().last());
      for (NodeInfo node : nodes) {
        reply.array(4);
        reply.bulk(node.address().host());
        reply.integer(node.clusterPort());
        reply.bulk(node.id());
        reply.map(0);
      }
    }
  }

  void shards(Reply reply) {
    reply.array(all().size());
    for (Shard shard : all()) {
      reply.map(2);
      reply.bulk("slots");
      reply.array(2L * shard.slots().size());
      for (SlotRange range : shard.slots()) {
        reply.integer(range.first());
        reply.integer(range.last());
      }
      reply.bulk("nodes");
      reply.array(listed(shard).count());
      listed(shard).forEach(node -> describe(shard, node, reply));
    }
  }

  private void describe(Shard shard, NodeInfo node, Reply reply) {
    String health = isDown(shard, node) ? "fail" : serves(shard, node) ? "online" : "loading";
    reply.map(7);
    field("id", node.id(), reply);
    reply.bulk("port");
    reply.integer(node.clusterPort());
    field("ip", node.address().host(), reply);
    field("endpoint", node.address().host(), reply);
    field("role", leads(shard, node) ? "master" : "replica", reply);
    reply.bulk("replication-offset");
    reply.integer(0); // The map holds no offsets, and every replica that is online is in sync.
    field("health", health, reply);
  }

  private static void field(String name, String value, Reply reply) {
    reply.bulk(name);
    reply.bulk(value);
  }

  /** In place of a bus port stands the plain port, where the other nodes do find this one. */
  private String line(Shard shard, NodeInfo node) {
    boolean master = leads(shard, node);
    StringBuilder line = new StringBuilder(node.id());
    line.append(' ').append(node.address().host()).append(':').append(node.clusterPort());
    line.append('@').append(node.address().port());
    line.append(node.id().equals(self) ? " myself," : " ").append(master ? "master" : "slave");
    line.append(serves(shard, node) ? " " : ",fail ").append(master ? "-" : shard.master().id());
    line.append(" 0 0 ").append(shard.epoch());
    line.append(isDown(shard, node) ? " disconnected" : " connected");
    for (SlotRange range : master ? shard.slots() : List.<SlotRange>of()) {
      line.append(' ').append(range.first());
      line.append(range.last() == range.first() ? "" : "-" + range.last());
    }
    return line.toString();
  }

  private Collection<Shard> all() {
    return map.shards().values();
  }

  /** The master, then the replicas that have a cluster port. A standby lists only itself. */
  private Stream<NodeInfo> listed(Shard shard) {
    return Stream.concat(
        Stream.of(shard.masterNode()),
        shard.replicas().stream()
            .filter(node -> node.clusterPort() != 0)
            .filter(node -> !node.standby() || node.id().equals(self)));
  }

  private static boolean leads(Shard shard, NodeInfo node) {
    return node.id().equals(shard.master().id());
  }

  private static boolean serves(Shard shard, NodeInfo node) {
    return shard.inSync().contains(node.member()) && !isDown(shard, node);
  }

  private static boolean isDown(Shard shard, NodeInfo node) {
    return shard.down().contains(node.member());
  }
}

package io.holdfast.sentinel.commands;

import io.holdfast.protocol.Address;
import io.holdfast.sentinel.control.ClusterView;
import io.holdfast.sentinel.control.Status;
import io.holdfast.sentinel.core.ShardView;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Describes masters, replicas and sentinels in Redis Sentinel's fields, all of which are text. */
record InstanceFields(ClusterView view, Duration downAfter) {
  static ShardView.Node master(ShardView shard) {
    return shard.nodes().stream().filter(ShardView.Node::master).findFirst().orElseThrow();
  }

  /** A standby serves no reads, and so is no replica to a client. */
  static List<ShardView.Node> replicas(ShardView shard) {
    return shard.nodes().stream().filter(node -> !node.master() && !node.info().standby()).toList();
  }

  Map<String, String> describeMaster(ShardView shard) {
    ShardView.Node master = master(shard);
    String flags =
        flags("master", master) + (shard.shard().failingOver() ? ",failover_in_progress" : "");
    Map<String, String> fields = node(shard.shard().name(), master, flags);
    fields.put("config-epoch", Long.toString(shard.shard().epoch()));
    fields.put("num-slaves", Integer.toString(replicas(shard).size()));
    fields.put("num-other-sentinels", Integer.toString(others().size()));
    fields.put("quorum", Integer.toString(view.quorum()));
    return fields;
  }

  List<Map<String, String>> describeReplicas(ShardView shard) {
    return replicas(shard).stream()
        .map(node -> replica(node, master(shard).info().address()))
        .toList();
  }

  List<Map<String, String>> describeSentinels() {
    return others().stream()
        .map(
            voter ->
                instance(
                    voter.id(),
                    voter.address(),
                    voter.id(),
                    voter.down() ? "s_down,sentinel,disconnected" : "sentinel"))
        .toList();
  }

  private List<Status.Voter> others() {
    String self = view.roster().self().id();
    return view.voters().stream().filter(voter -> !voter.id().equals(self)).toList();
  }

  private Map<String, String> replica(ShardView.Node node, Address master) {
    String flags = flags("slave", node) + (node.online() ? "" : ",disconnected");
    Map<String, String> fields = node(node.info().address().toString(), node, flags);
    fields.put("master-link-status", node.online() ? "ok" : "err");
    fields.put("master-host", master.host());
    fields.put("master-port", Integer.toString(master.port()));
    fields.put("slave-priority", "100");
    fields.put("slave-repl-offset", Long.toString(Math.max(0, node.offset())));
    fields.put("replica-announced", "1");
    return fields;
  }

  private Map<String, String> node(String name, ShardView.Node node, String flags) {
    Map<String, String> fields = instance(name, node.info().address(), node.info().id(), flags);
    fields.put("last-ok-ping-reply", Long.toString(node.silentMillis()));
    if (isDown(node)) {
      long overdue = Math.max(0, node.silentMillis() - downAfter.toMillis());
      fields.put("s-down-time", Long.toString(overdue));
    }
    fields.put("role-reported", node.master() ? "master" : "slave");
    return fields;
  }

  private Map<String, String> instance(String name, Address address, String id, String flags) {
    Map<String, String> fields = new LinkedHashMap<>();
    fields.put("name", name);
    fields.put("ip", address.host());
    fields.put("port", Integer.toString(address.port()));
    fields.put("runid", id);
    fields.put("flags", flags);
    fields.put("down-after-milliseconds", Long.toString(downAfter.toMillis()));
    return fields;
  }

  /**
   * A replica that cannot serve reads is down in every way that a client looks for: redis-py reads
   * only the flag {@code s_down}, and rueidis only whether there is an {@code s-down-time}.
   */
  private static boolean isDown(ShardView.Node node) {
    return node.subjectivelyDown() || (!node.master() && !node.online());
  }

  private static String flags(String role, ShardView.Node node) {
    return (isDown(node) ? "s_down," : "") + (node.objectivelyDown() ? "o_down," : "") + role;
  }
}

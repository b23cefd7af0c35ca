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

  Map<String, String> describeMaster(ShardView shard) {
    ShardView.Node master = master(shard);
    String flags =
        flags("master", master) + (shard.shard().failingOver() ? ",failover_in_progress" : "");
    Map<String, String> fields = node(shard.shard().name(), master, flags);
    fields.put("config-epoch", Long.toString(shard.shard().epoch()));
    fields.put("num-slaves", Integer.toString(shard.nodes().size() - 1));
    fields.put("num-other-sentinels", Integer.toString(others().size()));
    fields.put("quorum", Integer.toString(view.quorum()));
    return fields;
  }

  List<Map<String, String>> describeReplicas(ShardView shard) {
    return shard.nodes().stream()
        .filter(node -> !node.master())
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

  /** One that is not online serves no reads; clients keep away from a disconnected replica. */
  private Map<String, String> replica(ShardView.Node node, Address master) {
    String flags = flags("slave", node) + (node.online() ? "" : ",disconnected");
    Map<String, String> fields = node(node.info().address().toString(), node, flags);
    fields.put("master-link-status", node.online() ? "ok" : "err");
    fields.put("master-host", master.host());
    fields.put("master-port", Integer.toString(master.port()));
    fields.put("slave-priority", node.info().standby() ? "0" : "100");
    fields.put("slave-repl-offset", Long.toString(Math.max(0, node.offset())));
    fields.put("replica-announced", "1");
    return fields;
  }

  private Map<String, String> node(String name, ShardView.Node node, String flags) {
    Map<String, String> fields = instance(name, node.info().address(), node.info().id(), flags);
    fields.put("last-ok-ping-reply", Long.toString(node.silentMillis()));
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

  private static String flags(String role, ShardView.Node node) {
    return (node.subjectivelyDown() ? "s_down," : "")
        + (node.objectivelyDown() ? "o_down," : "")
        + role;
  }
}

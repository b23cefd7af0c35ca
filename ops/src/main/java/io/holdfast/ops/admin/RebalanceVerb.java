package io.holdfast.ops.admin;

import io.holdfast.ops.terminal.Failure;
import io.holdfast.ops.terminal.Terminal;
import io.holdfast.protocol.cluster.ClusterMap;
import java.util.List;
import java.util.Map;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
    name = "rebalance",
    description = "Spread the slots over the shards, in proportion to their memory.")
public final class RebalanceVerb extends ClusterVerb {
  @Option(names = "--dry-run", description = "Show the plan, and move nothing.")
  boolean dryRun;

  @Override
  protected boolean run(Cluster cluster, Terminal terminal, Map<String, String> environment)
      throws InterruptedException {
    var resharding = new Resharding(cluster, terminal);
    ClusterMap map = resharding.settledStatus().map();
    if (map.shards().isEmpty()) {
      throw new Failure("no node has joined");
    }
    List<SlotPlanner.Step> plan = SlotPlanner.rebalance(map.shards().values());
    if (plan.isEmpty()) {
      terminal.print("The slots are balanced already.");
    } else {
      resharding.run(plan, map, dryRun);
    }
    return true;
  }
}

package io.holdfast.ops.admin;

import io.holdfast.ops.terminal.Terminal;
import io.holdfast.sentinel.control.Status;
import java.util.List;
import java.util.Map;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "drain",
    description = "Move all of a shard's slots to the others, so that it can be removed.")
@SuppressWarnings("NullAway.Init") // Picocli sets them.
public final class DrainVerb extends ClusterVerb {
  @Parameters(paramLabel = "SHARD", description = "The shard to empty.")
  String shard;

  @Option(names = "--dry-run", description = "Show the plan, and move nothing.")
  boolean dryRun;

  @Override
  protected boolean run(Cluster cluster, Terminal terminal, Map<String, String> environment)
      throws InterruptedException {
    var resharding = new Resharding(cluster, terminal);
    Status status = resharding.settledStatus();
    List<SlotPlanner.Step> plan =
        SlotPlanner.drain(Cluster.shard(status, shard).shard(), status.map().shards().values());
    if (!plan.isEmpty()) {
      resharding.run(plan, status.map(), dryRun);
    }
    if (plan.isEmpty() || !dryRun) {
      terminal.print(
          "Shard %1$s has no slots. To remove it, stop its nodes and run: holdfast forget %1$s"
              .formatted(shard));
    }
    return true;
  }
}

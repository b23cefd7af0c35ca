package io.holdfast.ops.admin;

import io.holdfast.ops.terminal.Terminal;
import io.holdfast.ops.terminal.Text;
import io.holdfast.protocol.cluster.Shard;
import io.holdfast.sentinel.core.ShardView;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "failover",
    description = "Hand a shard over to one of its replicas, losing nothing.")
@SuppressWarnings("NullAway.Init") // Picocli sets them.
public final class FailoverVerb extends ClusterVerb {
  @Parameters(paramLabel = "SHARD", description = "The shard whose master is to change.")
  String shard;

  @Option(
      names = "--to",
      paramLabel = "NODE",
      description = "Address or id of the next master, if not the best in-sync replica.")
  @Nullable String target;

  @Option(
      names = "--force",
      description = "If no in-sync copy can be reached, promote a stale one. This loses writes.")
  boolean force;

  @Mixin Consent consent;

  @Override
  protected boolean run(Cluster cluster, Terminal terminal, Map<String, String> environment)
      throws InterruptedException {
    ShardView view = Cluster.shard(cluster.status(), shard);
    Shard before = view.shard();
    List<String> order = new ArrayList<>(List.of("HOLDFAST", "FAILOVER", shard));
    if (target != null) {
      order.addAll(List.of("TO", target));
    }
    if (force) {
      consent.require(
          terminal,
          "Forcing a failover of " + shard + " can lose acknowledged writes." + ages(view));
      order.add("FORCE");
      cluster.orderWithSecret(order);
    } else {
      cluster.order(order);
    }
    Shard after = Cluster.shard(cluster.status(), shard).shard();
    terminal.print(
        "The master of %s is now %s; it was %s."
            .formatted(shard, after.masterNode().address(), before.masterNode().address()));
    return true;
  }

  private static String ages(ShardView view) {
    StringBuilder ages = new StringBuilder();
    for (ShardView.Node node : view.nodes()) {
      if (view.waiting() != null && !Health.isDown(node) && node.dataAgeSeconds() != null) {
        ages.append(
            " The data on %s is %s old."
                .formatted(
                    node.info().address(),
                    Text.duration(Duration.ofSeconds(node.dataAgeSeconds()))));
      }
    }
    return ages.toString();
  }
}

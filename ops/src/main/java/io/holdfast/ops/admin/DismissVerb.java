package io.holdfast.ops.admin;

import io.holdfast.ops.terminal.Terminal;
import io.holdfast.protocol.cluster.Loss;
import java.util.List;
import java.util.Map;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(
    name = "dismiss",
    description = "Take a shard's losses out of status, once they have been dealt with.")
@SuppressWarnings("NullAway.Init") // Picocli sets it.
public final class DismissVerb extends ClusterVerb {
  @Parameters(paramLabel = "SHARD", description = "The shard that had the losses.")
  String shard;

  @Override
  protected boolean run(Cluster cluster, Terminal terminal, Map<String, String> environment)
      throws InterruptedException {
    List<Loss> losses = Cluster.shard(cluster.status(), shard).shard().losses();
    cluster.orderWithSecret(List.of("HOLDFAST", "DISMISS", shard));
    losses.forEach(loss -> terminal.print("Dismissed: shard " + shard + " " + loss + "."));
    if (losses.isEmpty()) {
      terminal.print("Shard " + shard + " has no loss to dismiss.");
    }
    return true;
  }
}

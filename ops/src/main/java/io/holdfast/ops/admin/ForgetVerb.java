package io.holdfast.ops.admin;

import io.holdfast.ops.terminal.Terminal;
import java.util.List;
import java.util.Map;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

@Command(
    name = "forget",
    description = "Remove a node, a sentinel or a drained shard that is gone for good.")
@SuppressWarnings("NullAway.Init") // Picocli sets them.
public final class ForgetVerb extends ClusterVerb {
  @Parameters(
      paramLabel = "NODE|SENTINEL|SHARD",
      description = "Its address or id, or a shard's name.")
  String member;

  @Mixin Consent consent;

  @Override
  protected boolean run(Cluster cluster, Terminal terminal, Map<String, String> environment)
      throws InterruptedException {
    consent.require(terminal, "This removes " + member + " from the cluster.");
    cluster.orderWithSecret(List.of("HOLDFAST", "FORGET", member));
    terminal.print(member + " is no longer part of the cluster.");
    return true;
  }
}

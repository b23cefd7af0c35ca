package io.holdfast.ops.admin;

import io.holdfast.ops.terminal.Terminal;
import java.util.List;
import java.util.Map;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

@Command(name = "forget", description = "Remove a node or a sentinel that is gone for good.")
@SuppressWarnings("NullAway.Init") // Picocli sets them.
public final class ForgetVerb extends ClusterVerb {
  @Parameters(paramLabel = "NODE|SENTINEL", description = "Its address or id.")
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

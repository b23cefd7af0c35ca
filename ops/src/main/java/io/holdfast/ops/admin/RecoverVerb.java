package io.holdfast.ops.admin;

import io.holdfast.ops.config.Addresses;
import io.holdfast.ops.terminal.Terminal;
import io.holdfast.ops.terminal.Text;
import io.holdfast.protocol.cluster.Shard;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    name = "recover",
    description = {
      "Found a new group of sentinels, after most of the old are gone for good.",
      "Name in --sentinels the one that survives, or one started on an empty directory."
    })
@SuppressWarnings("NullAway.Init") // Picocli sets it.
public final class RecoverVerb extends ClusterVerb {

  @Option(
      names = "--nodes",
      paramLabel = "HOST:PORT,...",
      description = "Surviving nodes. Needed only if the sentinel is new and has a new address.")
  @Nullable Addresses nodes;

  @Option(
      names = "--force",
      description = "Go ahead although an in-sync node does not answer. This can lose writes.")
  boolean force;

  @Mixin Consent consent;

  @Override
  protected boolean run(Cluster cluster, Terminal terminal, Map<String, String> environment)
      throws InterruptedException {
    consent.require(
        terminal,
        "This founds a new group of sentinels; the lost ones must never run again."
            + (force ? " With --force, acknowledged writes can be lost." : ""));
    List<Object> order = new ArrayList<>(List.of("HOLDFAST", "RECOVER"));
    if (force) {
      order.add("FORCE");
    }
    if (nodes != null) {
      order.addAll(nodes.list());
    }
    cluster.orderWithSecret(order);
    terminal.print("The cluster has sentinels again.");
    for (Shard shard : cluster.status().map().shards().values()) {
      terminal.print(
          Text.printable(
              "  The master of %s is %s.".formatted(shard.name(), shard.masterNode().address())));
    }
    terminal.print("Start the other sentinels on empty directories; they join by themselves.");
    return true;
  }
}

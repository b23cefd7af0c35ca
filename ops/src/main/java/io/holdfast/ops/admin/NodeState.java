package io.holdfast.ops.admin;

import io.holdfast.ops.terminal.Terminal.Style;
import io.holdfast.ops.terminal.Text;
import io.holdfast.protocol.cluster.CopyStatus;
import io.holdfast.protocol.cluster.Shard;
import io.holdfast.sentinel.core.ShardView;
import java.time.Duration;
import java.util.Locale;

/** How a node is, in a few words, for the tables of {@code holdfast status} and the dashboard. */
public record NodeState(Style style, String text) {
  public static NodeState of(Shard shard, ShardView.Node node) {
    CopyStatus copy = node.copy();
    if (Health.isDown(node)) {
      return new NodeState(
          Style.RED, "down for " + Text.duration(Duration.ofMillis(node.silentMillis())));
    }
    if (copy.diskFault() != null) {
      return new NodeState(
          Style.RED, "disk " + copy.diskFault().kind().name().toLowerCase(Locale.ROOT));
    }
    if (copy.loading()) {
      return new NodeState(Style.YELLOW, "loading " + copy.loadingPercent() + "%");
    }
    if (node.obstacle() != null) {
      return new NodeState(Style.RED, "cannot sync");
    }
    if (node.online()) {
      return new NodeState(
          Style.GREEN, node.master() ? "serving" : node.inSync() ? "in sync" : "following");
    }
    return new NodeState(
        Style.YELLOW,
        node.master() ? "not serving" : shard.failingOver() ? "has no master" : "catching up");
  }
}

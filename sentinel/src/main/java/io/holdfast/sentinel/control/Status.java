package io.holdfast.sentinel.control;

import io.holdfast.protocol.Address;
import io.holdfast.protocol.cluster.ClusterMap;
import io.holdfast.protocol.cluster.FormatLevel;
import io.holdfast.sentinel.core.ShardView;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The cluster as one sentinel sees it: the answer to {@code HOLDFAST STATUS}.
 *
 * @param waiting why this sentinel has no part in decisions, in a line for operators; else null
 * @param sentinels the group's voters
 * @param lastEvent the number of the latest event
 * @param holdouts the members that an upgrade is waiting for
 * @param behind it has just started or was cut off, so the cluster may have moved on from this view
 * @param rejections by address, why a process that answers there cannot be linked to
 */
public record Status(
    Address self,
    @Nullable String waiting,
    List<Voter> sentinels,
    ClusterMap map,
    List<ShardView> shards,
    long lastEvent,
    List<FormatLevel.Holdout> holdouts,
    boolean behind,
    Map<String, String> rejections) {

  public Status {
    // A sentinel that says nothing of format levels is itself at the first.
    holdouts =
        Objects.requireNonNullElse(holdouts, List.of(new FormatLevel.Holdout(self, true, false)));
    rejections = Objects.requireNonNullElse(rejections, Map.of());
  }

  /**
   * A sentinel of the group.
   *
   * @param down the one that answers does not hear from it
   * @param votesDown the ids of the nodes that it cannot reach
   * @param fault why it runs but is out of service, such as a full disk; else null
   */
  public record Voter(
      String id,
      Address address,
      boolean leader,
      boolean down,
      List<String> votesDown,
      @Nullable String fault) {}

  /** Why the sentinel that answers is out of service, or null. */
  public @Nullable String ownFault() {
    return sentinels.stream()
        .filter(voter -> voter.address().equals(self))
        .findFirst()
        .map(Voter::fault)
        .orElse(null);
  }
}

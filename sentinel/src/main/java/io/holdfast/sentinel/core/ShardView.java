package io.holdfast.sentinel.core;

import io.holdfast.protocol.cluster.CopyStatus;
import io.holdfast.protocol.cluster.NodeInfo;
import io.holdfast.protocol.cluster.Shard;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * A shard as one sentinel sees it.
 *
 * @param nodes in the order of {@link Shard#nodes}
 * @param waiting why the shard has no working master, in a line for operators; null if it has one
 * @param advice what an operator can do about that; null if it ends by itself
 * @param percentMoved how far the copy has come, if the shard is the source of a move
 */
public record ShardView(
    Shard shard,
    List<Node> nodes,
    @Nullable String waiting,
    @Nullable String advice,
    int percentMoved) {
  /**
   * One node of the shard.
   *
   * @param subjectivelyDown this sentinel cannot reach it: Redis Sentinel's {@code s_down}
   * @param objectivelyDown a majority cannot: {@code o_down}
   * @param online a master that serves, or a replica whose {@code master-link-status} is ok
   * @param offset its log offset at its last report, or -1 if it has no data
   * @param silentMillis since it last answered a probe
   * @param obstacle why it cannot follow its master, in a line for operators; else null
   * @param copy whether it is loading, in doubt or defective, and how its disk is, at its last
   *     report
   * @param dataAgeSeconds how long ago its data was last known to be up to date; null if it has
   *     none or has not said
   * @param forgettable whether {@code holdfast forget} would remove it
   */
  public record Node(
      NodeInfo info,
      boolean master,
      boolean inSync,
      boolean subjectivelyDown,
      boolean objectivelyDown,
      boolean online,
      long offset,
      long silentMillis,
      @Nullable String obstacle,
      CopyStatus copy,
      @Nullable Long dataAgeSeconds,
      boolean forgettable) {

    /** A sentinel at the first format level says nothing of the copy. */
    public Node {
      copy = Objects.requireNonNullElse(copy, CopyStatus.SOUND);
    }
  }
}

package io.holdfast.sentinel.core;

import io.holdfast.protocol.Json;
import io.holdfast.protocol.cluster.Accounts;
import io.holdfast.protocol.cluster.Change;
import io.holdfast.protocol.cluster.ClusterMap;
import io.holdfast.protocol.cluster.FormatLevel;
import java.util.Optional;

/**
 * How large a change and the map may be, as JSON. A Raft leader steps down when it is given an
 * entry that is too large, and a link closes on a map that is. So nothing past these is proposed.
 *
 * <p>They are no part of {@link Transition}: a committed change applies alike in every release.
 */
public final class SizeLimits {
  /** With its envelope, a change fits the entry of 1 MiB that every release takes. */
  static final int CHANGE_BYTES = 1_040_000;

  /** Users, new nodes and slot moves are refused past this. What a failover needs never is. */
  static final int MAP_BYTES = 2 << 20;

  /**
   * A recovery proposes a whole map, which may have grown a little past its limit. It takes a group
   * that is at the second format level.
   */
  public static final int RESTORE_BYTES = MAP_BYTES + (512 << 10);

  private SizeLimits() {}

  /** Why this change cannot be proposed for this map, if it cannot. */
  public static Optional<String> obstacle(Change change, ClusterMap map) {
    int bytes = Json.bytes(change).length;
    int limit =
        change instanceof Change.Restore && map.level() >= FormatLevel.SECOND
            ? RESTORE_BYTES
            : CHANGE_BYTES;
    if (bytes > limit) {
      return Optional.of(
          "this change to the cluster map takes " + bytes + " bytes, and the limit is " + limit);
    }
    return switch (change) {
      case Change.SetUser user ->
          Accounts.obstacle(Accounts.in(map.settings()), user.name(), user.after())
              .or(() -> growthObstacle(change, map));
      case Change.Register register when map.shardOf(register.node().id()).isEmpty() ->
          growthObstacle(change, map);
      case Change.StartMove _ -> growthObstacle(change, map);
      default -> Optional.empty();
    };
  }

  private static Optional<String> growthObstacle(Change change, ClusterMap map) {
    int bytes = Json.bytes(Transition.after(change, map)).length;
    return bytes > MAP_BYTES && bytes > Json.bytes(map).length
        ? Optional.of(
            "the cluster map may take " + MAP_BYTES + " bytes at most; remove users or nodes")
        : Optional.empty();
  }
}

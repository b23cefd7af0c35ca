package io.holdfast.sentinel.core;

import io.holdfast.protocol.cluster.Accounts;
import io.holdfast.protocol.cluster.SlotRange;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What an operator can ask of any sentinel. */
public sealed interface Request {
  /**
   * Replaces a shard's master: by handover if it is up, and otherwise, given {@code force}, by the
   * best node that answers, in sync or not. The answer comes when the job is done or has failed.
   *
   * @param target the id or address of the node to hand over to; null for the best in-sync replica
   */
  record Failover(String shard, @Nullable String target, boolean force) implements Request {}

  /** Removes a stopped node, given by id or address, or a stopped shard that has no slots. */
  record Forget(String name) implements Request {}

  /** Takes the losses that a shard has had so far out of the map. */
  record DismissLosses(String shard) implements Request {}

  /** Starts a slot move. The answer comes once it is in the map, which then shows how it ends. */
  record MoveSlots(String source, String target, List<SlotRange> slots) implements Request {}

  /** Is done once the user is no longer as the node saw it, whoever changed it. */
  record SetUser(Accounts.Order order) implements Request {}

  /** Records when a backup was taken, unless a later one is on record. */
  record RecordBackup(long takenAtMillis) implements Request {}

  /** Sets a cluster-wide setting. */
  record Configure(String name, String value) implements Request {}
}

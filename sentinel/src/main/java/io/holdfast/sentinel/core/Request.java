package io.holdfast.sentinel.core;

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

  /** Removes a stopped node, given by id or address, from the map. */
  record Forget(String node) implements Request {}

  /** Sets a cluster-wide setting. */
  record Configure(String name, String value) implements Request {}
}

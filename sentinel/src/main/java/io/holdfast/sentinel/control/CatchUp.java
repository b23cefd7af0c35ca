package io.holdfast.sentinel.control;

import io.holdfast.sentinel.core.SentinelView;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * Follows a sentinel from its start until its view can be believed. At first it has only the map
 * that it stopped with. Once it has its leader's, the nodes of that map need time to answer.
 */
final class CatchUp {
  private final Duration downAfter;
  private @Nullable Long hasMapSince;
  private boolean done;

  CatchUp(Duration downAfter) {
    this.downAfter = downAfter;
  }

  void hasLeadersMap(long now) {
    if (hasMapSince == null) {
      hasMapSince = now;
    }
  }

  boolean isDone(SentinelView view, long now) {
    if (!done && hasMapSince != null) {
      done =
          now - hasMapSince > downAfter.toNanos()
              || view.shards().values().stream()
                  .flatMap(shard -> shard.nodes().stream())
                  .allMatch(node -> node.online() || node.subjectivelyDown());
    }
    return done;
  }
}

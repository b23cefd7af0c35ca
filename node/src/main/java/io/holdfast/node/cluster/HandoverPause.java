package io.holdfast.node.cluster;

import io.holdfast.protocol.cluster.Shard;

/**
 * A master's part in a handover: it stops taking commands until its in-sync set has its whole log.
 * The promotion that follows is safe without this, so the master may give up at any moment. The
 * pause only sees to it that every reply gets out and that no replica needs a full sync.
 */
final class HandoverPause {
  private final Context node;

  private boolean paused;
  private long version;
  private long since;
  private int drainsPending;
  private long tail;
  private boolean ready;

  HandoverPause(Context node) {
    this.node = node;
  }

  boolean paused() {
    return paused;
  }

  /** The in-sync version at which the master is ready to go, or 0. */
  long readyAt() {
    return ready ? version : 0;
  }

  void drained(long drainedTail) {
    drainsPending--;
    tail = drainedTail;
  }

  /**
   * Pauses once for each version of the in-sync set.
   *
   * @param steady the master serves, and its in-sync set is settled
   * @param acknowledged how far the log is with all those that can be waited for
   */
  void review(Shard shard, boolean steady, long acknowledged) {
    Turn turn = node.turn();
    boolean wanted =
        steady && shard.successor() != null && shard.inSync().contains(shard.successor());
    if (wanted && version != shard.inSyncVersion()) {
      paused = true;
      version = shard.inSyncVersion();
      since = turn.now();
      drainsPending++;
      turn.act(new NodeAction.Drain());
    } else if (!wanted || turn.since(since) > node.sentinels().downAfter()) {
      paused = false;
    }
    ready = paused && drainsPending == 0 && acknowledged >= tail;
    if (paused && !ready) {
      turn.poll(since);
    }
  }
}

package io.holdfast.node.exec;

import org.jspecify.annotations.Nullable;

/**
 * How commands reach subscribers that are not their own business: those of keyspace notifications,
 * and those of other shards.
 */
public final class Publishing {
  private volatile @Nullable Notifier notifier;
  private volatile @Nullable Relay relay;

  private volatile boolean muted;

  Publishing() {}

  /** While it is muted, nothing that is replayed reaches a subscriber. */
  public void setMuted(boolean isMuted) {
    muted = isMuted;
  }

  public boolean isMuted() {
    return muted;
  }

  /** Null while keyspace notifications are off. */
  public void setNotifier(@Nullable Notifier notifier) {
    this.notifier = notifier;
  }

  @Nullable Notifier notifier() {
    return muted ? null : notifier;
  }

  public void setRelay(Relay relay) {
    this.relay = relay;
  }

  /** Null on a node that stands alone. */
  public @Nullable Relay relay() {
    return relay;
  }
}

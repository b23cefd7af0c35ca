package io.holdfast.node.session;

/** The switches that a client has set on its connection. */
public final class ClientOptions {
  public boolean noTouch;
  public boolean noEvict;

  /** CLIENT REPLY: how many of the coming replies to drop, counting the current command's. */
  public long repliesToSkip;

  /** The client knows the shards, and scans each by itself. */
  public boolean knowsShards;

  /** The client of the cluster port has sent READONLY. */
  public boolean readsFromReplica;

  /** On a link: the stamp of the slots that its sender's map gives this shard. */
  public int expectedSlots;

  ClientOptions() {}

  /** As RESET does. */
  public void reset() {
    noTouch = false;
    noEvict = false;
    repliesToSkip = 0;
    knowsShards = false;
    readsFromReplica = false;
  }
}

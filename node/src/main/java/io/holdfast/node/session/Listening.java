package io.holdfast.node.session;

/** What a client has asked to be pushed. */
public final class Listening {
  private int subscriptions;
  private int patterns;
  private int shardChannels;
  private boolean monitoring;

  Listening() {}

  public void count(int channels, int patterns, int shardChannels) {
    this.subscriptions = channels + patterns + shardChannels;
    this.patterns = patterns;
    this.shardChannels = shardChannels;
  }

  /** Of all three kinds. */
  public int subscriptions() {
    return subscriptions;
  }

  public int patterns() {
    return patterns;
  }

  public int shardChannels() {
    return shardChannels;
  }

  public boolean isMonitoring() {
    return monitoring;
  }

  public void setMonitoring(boolean on) {
    monitoring = on;
  }
}

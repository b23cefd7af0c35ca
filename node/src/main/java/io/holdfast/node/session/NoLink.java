package io.holdfast.node.session;

import io.holdfast.node.memory.Buffer;

/** The link of a session that has no client. */
final class NoLink implements Session.Link {
  @Override
  public void push(Push message) {}

  @Override
  public long movePushesTo(Buffer replies) {
    return 0;
  }

  @Override
  public void afterReply(Receipt receipt) {
    receipt.settle(false);
  }

  @Override
  public boolean awaitsReceipts() {
    return false;
  }

  @Override
  public void wake() {}

  @Override
  public void close() {}

  @Override
  public String remoteAddress() {
    return "";
  }

  @Override
  public String localAddress() {
    return "";
  }

  @Override
  public long inputBytes() {
    return 0;
  }

  @Override
  public long outputBytes() {
    return 0;
  }
}

package io.holdfast.node.command;

/** The link of a session that has no client. */
final class NoLink implements Session.Link {
  @Override
  public void push(byte[] frame, long offset) {}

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

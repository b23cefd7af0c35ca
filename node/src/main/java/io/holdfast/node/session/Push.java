package io.holdfast.node.session;

/**
 * A message that goes to clients out of turn: its head, then its body. Any number of clients may
 * share one, and any number of these a long body.
 *
 * @param offset how far the log must have committed before it is sent
 */
@SuppressWarnings("ArrayRecordComponent") // Never compared, and never changed.
public record Push(byte[] head, byte[] body, long offset) {
  private static final byte[] NO_BODY = {};

  /** A message in one piece. */
  public Push(byte[] bytes, long offset) {
    this(bytes, NO_BODY, offset);
  }

  public long length() {
    return (long) head.length + body.length;
  }
}

package io.holdfast.protocol.resp;

/**
 * Bytes that are not RESP, or a value of the wrong kind. A server answers a bad request with {@code
 * ERR Protocol error: } and this message.
 */
public final class RespException extends RuntimeException {
  private static final long serialVersionUID = 1;

  /** Creates one with a one-line cause. */
  public RespException(String message) {
    super(message);
  }
}

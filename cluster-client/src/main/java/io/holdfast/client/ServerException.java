package io.holdfast.client;

import io.holdfast.protocol.resp.Resp;

/** The server answered with an error, whose text is this exception's message. */
public final class ServerException extends HoldfastException {
  private static final long serialVersionUID = 1;

  private final String code;

  ServerException(Resp.Err error) {
    super(error.message(), null);
    this.code = error.code();
  }

  /** Returns the error's first word, such as {@code WRONGTYPE}. */
  public String code() {
    return code;
  }
}

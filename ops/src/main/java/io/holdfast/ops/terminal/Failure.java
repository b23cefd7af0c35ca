package io.holdfast.ops.terminal;

/** A verb cannot do its job. The message is the one line the user sees: the cause, then the fix. */
public final class Failure extends RuntimeException {
  private static final long serialVersionUID = 1;

  public Failure(String message) {
    super(message);
  }

  public Failure(String message, Throwable cause) {
    super(message, cause);
  }
}

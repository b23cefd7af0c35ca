package io.holdfast.ops.terminal;

/** A server cannot run as it was set up, so a supervisor should not start it again unchanged. */
public final class Misuse extends RuntimeException {
  private static final long serialVersionUID = 1;

  public Misuse(String message, Throwable cause) {
    super(message, cause);
  }
}

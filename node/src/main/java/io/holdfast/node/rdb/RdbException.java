package io.holdfast.node.rdb;

/** Input that cannot be taken. The message names the cause, the key if any, and the offset. */
public final class RdbException extends RuntimeException {
  private static final long serialVersionUID = 1;

  /** Why the input was refused. */
  public enum Reason {
    /** It is of an unknown version, or is not RDB. */
    VERSION,
    /** Its checksum is wrong or missing. */
    CHECKSUM,
    /** It ends early. */
    TRUNCATED,
    /** It breaks the format's rules. */
    DAMAGED,
    /** It holds something that Holdfast lacks. */
    UNSUPPORTED,
    /** It holds more than the limit allows. */
    TOO_LARGE
  }

  private final Reason reason;

  RdbException(Reason reason, String message) {
    super(message);
    this.reason = reason;
  }

  public Reason reason() {
    return reason;
  }
}

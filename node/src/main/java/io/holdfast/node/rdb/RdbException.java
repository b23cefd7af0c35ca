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
  private final String problem;

  RdbException(Reason reason, String problem) {
    this(reason, problem, problem);
  }

  RdbException(Reason reason, String problem, String message) {
    super(message);
    this.problem = problem;
    this.reason = reason;
  }

  /** The cause alone, without the key or the offset. */
  public String problem() {
    return problem;
  }

  public Reason reason() {
    return reason;
  }
}

package io.holdfast.protocol.link;

import java.io.IOException;

/** Why a link could not be opened. The message is one line that names the address. */
public final class LinkException extends IOException {
  private static final long serialVersionUID = 1;

  static final String TURNED_DOWN = "turned the link down: ";

  /** What the failure says about the process at the other end. */
  public enum Kind {
    /** The host answered that nothing listens there: the process is gone. */
    REFUSED,
    /** No answer, no route, no such name, or the connection broke: the process may be alive. */
    SILENT,
    /** Something answered, but with another secret or protocol, or it turned the link down. */
    REJECTED
  }

  private final Kind kind;

  LinkException(Kind kind, String message) {
    super(message);
    this.kind = kind;
  }

  /** Whether the two ends could not prove themselves to each other, which no retry will mend. */
  boolean isMismatch() {
    return kind == Kind.REJECTED && !String.valueOf(getMessage()).contains(TURNED_DOWN);
  }

  public Kind kind() {
    return kind;
  }
}

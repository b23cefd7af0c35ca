package io.holdfast.node.store;

/** The store will not do what was asked, and has changed nothing. Each front end words it. */
public final class StoreException extends RuntimeException {
  private static final long serialVersionUID = 1;

  /** Why. */
  public enum Reason {
    WRONG_TYPE,
    OUT_OF_MEMORY,
    KEY_TOO_LONG,
    TOO_MANY_KEYS
  }

  private final Reason reason;

  public StoreException(Reason reason) {
    super(reason.name(), null, false, false);
    this.reason = reason;
  }

  public Reason reason() {
    return reason;
  }
}

package io.holdfast.node.command;

/** A read's reply has grown large while clients' output is over budget. It will be run again. */
public final class Postponed extends RuntimeException {
  private static final long serialVersionUID = 1;

  Postponed() {
    super(null, null, false, false);
  }
}

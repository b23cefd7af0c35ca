package io.holdfast.client;

/** An end of a list. */
public enum Side {
  /** The head. */
  LEFT,
  /** The tail. */
  RIGHT
}

package io.holdfast.client;

/** An end of a sorted set. */
public enum Extreme {
  /** The lowest scores. */
  MIN,
  /** The highest scores. */
  MAX
}

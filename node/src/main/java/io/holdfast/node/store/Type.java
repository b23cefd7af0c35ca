package io.holdfast.node.store;

import java.util.Locale;

/**
 * What a key holds. A new type goes last: digests depend on the order, and the first five have the
 * shortest headers.
 */
public enum Type {
  STRING,
  HASH,
  LIST,
  SET,
  ZSET,
  STREAM;

  private final String label = name().toLowerCase(Locale.ROOT);

  /** The name that TYPE gives. */
  public String label() {
    return label;
  }
}

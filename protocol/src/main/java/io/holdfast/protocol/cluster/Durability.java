package io.holdfast.protocol.cluster;

import java.util.Locale;

/** What every in-sync node has done with a write by the time it is acknowledged. */
public enum Durability {
  /** It has applied the write. */
  MEMORY,
  /** It has also handed the write to its operating system, and flushes it within 0.2 s. */
  LOG,
  /** It has also flushed the write. */
  FLUSH;

  /** The level of this name, in any letter case. */
  public static Durability named(String name) {
    return valueOf(name.toUpperCase(Locale.ROOT));
  }

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT);
  }
}

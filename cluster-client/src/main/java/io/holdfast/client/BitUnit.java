package io.holdfast.client;

/** What the offsets of a range in a bitmap count. */
public enum BitUnit {
  /** Bytes. */
  BYTE,
  /** Bits. */
  BIT
}

package io.holdfast.node.value;

/** Takes a value's elements for a digest. Their order does not count, unless the type says so. */
public interface Fingerprint extends Elements {
  /** Makes the order count, with each element this far past the last. Say so in every part. */
  void ordered(int step);
}

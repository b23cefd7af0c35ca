package io.holdfast.node.value;

/** Takes a value's elements, each as one or more words: a field and its value, for instance. */
public interface Elements {
  /** About the most bytes that one part of a value should have. */
  int PART_BYTES = 64 << 10;

  void bytes(long address, int length);

  void number(long value);

  void score(double value);

  /** Follows the last word of each element. */
  void endElement();

  /** Whether this part is large enough. Ask between elements. */
  boolean isFull();
}

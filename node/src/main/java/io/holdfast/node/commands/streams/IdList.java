package io.holdfast.node.commands.streams;

import io.holdfast.node.value.stream.StreamId;
import java.util.Arrays;

/** Ids that a command sets aside. There are never more than its request or its reply holds. */
final class IdList {
  private static final int USUAL = 256;

  private final StreamId shown = new StreamId();
  private long[] halves = new long[USUAL];
  private int size;

  int size() {
    return size;
  }

  void clear() {
    size = 0;
    if (halves.length > USUAL * USUAL) {
      halves = new long[USUAL];
    }
  }

  void add(StreamId id) {
    if (2 * size == halves.length) {
      halves = Arrays.copyOf(halves, 4 * size);
    }
    halves[2 * size] = id.millis();
    halves[2 * size++ + 1] = id.sequence();
  }

  /** Good until the next call. */
  StreamId get(int i) {
    return shown.set(halves[2 * i], halves[2 * i + 1]);
  }
}

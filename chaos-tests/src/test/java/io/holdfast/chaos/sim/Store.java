package io.holdfast.chaos.sim;

import java.util.ArrayList;
import java.util.List;

/** A node's data and its bounded log. Every record is one byte long. */
final class Store {
  /** The first record of an epoch, which changes no data. */
  static final long NO_WRITE = 0;

  private final int logCapacity;
  private final List<Long> log = new ArrayList<>();
  private long base;
  private Data data = Data.EMPTY;

  Store(int logCapacity) {
    this.logCapacity = logCapacity;
  }

  void load(Data image, long offset) {
    data = image;
    base = offset;
    log.clear();
  }

  void append(long write) {
    log.add(write);
    if (write != NO_WRITE) {
      data = data.with(write);
    }
  }

  Data data() {
    return data;
  }

  long tail() {
    return base + log.size();
  }

  long logStart() {
    return Math.max(base, tail() - logCapacity);
  }

  List<Long> recordsFrom(long offset) {
    return log.subList((int) (offset - base), log.size());
  }
}

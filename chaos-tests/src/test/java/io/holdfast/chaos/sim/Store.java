package io.holdfast.chaos.sim;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;

/** A node's contents and its bounded log. Every record is one byte long. */
final class Store {
  private final int logCapacity;
  private final List<UnaryOperator<Contents>> log = new ArrayList<>();
  private Consumer<UnaryOperator<Contents>> listener = _ -> {};
  private long base;
  private Contents contents = Contents.EMPTY;

  Store(int logCapacity) {
    this.logCapacity = logCapacity;
  }

  void load(Contents image, long offset) {
    contents = image;
    base = offset;
    log.clear();
  }

  void onAppend(Consumer<UnaryOperator<Contents>> newListener) {
    listener = newListener;
  }

  void append(UnaryOperator<Contents> record) {
    replay(record);
    listener.accept(record);
  }

  void replay(UnaryOperator<Contents> record) {
    log.add(record);
    contents = record.apply(contents);
  }

  Contents contents() {
    return contents;
  }

  long tail() {
    return base + log.size();
  }

  long logStart() {
    return Math.max(base, tail() - logCapacity);
  }

  List<UnaryOperator<Contents>> recordsFrom(long offset) {
    return log.subList((int) (offset - base), log.size());
  }
}

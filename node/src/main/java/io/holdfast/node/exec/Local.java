package io.holdfast.node.exec;

import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;

/**
 * Names a reusable object, such as a view of a value, of which every {@link Call} has its own. A
 * thread-local would not do: while one command breathes, its thread runs others.
 */
public final class Local<T> {
  private static final AtomicInteger SLOTS = new AtomicInteger();

  final int slot = SLOTS.getAndIncrement();
  final Supplier<T> initial;

  /** Keep the result in a constant. */
  public Local(Supplier<T> initial) {
    this.initial = initial;
  }
}

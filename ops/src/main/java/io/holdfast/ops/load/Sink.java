package io.holdfast.ops.load;

/** Applies batches, one at a time. */
interface Sink extends AutoCloseable {
  /** Returns once the whole batch has been acknowledged. */
  void apply(Batch batch) throws InterruptedException;

  @Override
  void close();
}

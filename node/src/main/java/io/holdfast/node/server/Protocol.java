package io.holdfast.node.server;

import io.holdfast.node.command.Executor;
import io.holdfast.node.command.Session;

/** A front end's side of one connection. */
public interface Protocol {
  /** A batch stops at this much output, so that a client cannot ask for much more than it reads. */
  long ENOUGH_OUTPUT = 64 << 10;

  /**
   * Runs one batch of the requests that have arrived, consumes them, and leaves their replies in
   * the executor's buffer. It is called again for as long as it consumes something.
   *
   * @return {@code DONE}, or why the next request must wait
   */
  Executor.Outcome serve(Session session, Input input, Executor executor);
}

package io.holdfast.node.server;

import io.holdfast.node.command.Reply;
import io.holdfast.node.exec.Batch;
import io.holdfast.node.exec.Executor;
import io.holdfast.node.exec.Router;
import io.holdfast.node.session.Push;
import io.holdfast.node.session.Session;
import org.jspecify.annotations.Nullable;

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

  /**
   * Parses a batch and does nothing else, so that its keys can be prefetched with other clients'.
   *
   * @return how to run it in place of {@link #serve}; or null, and then that finds out why not
   */
  default @Nullable Parsed parseAhead(Session session, Input input, Batch batch) {
    return null;
  }

  /** Runs a batch from {@link #parseAhead}, provided that the input is as it was. */
  interface Parsed {
    Executor.Outcome run(Batch batch, Session session, Input input, Executor executor);
  }

  /**
   * Prepares a new connection's session.
   *
   * @param resume gives the connection a turn; for the worker's own thread
   * @return null unless the client's requests may go to other nodes
   */
  default @Nullable ForwardedRequests open(Session session, Worker worker, Runnable resume) {
    return null;
  }

  /** Writes an error that answers no one request, if the protocol has such, before a closing. */
  default void writeLastError(String why, Reply reply) {}

  /** Null unless the client's requests may go to other nodes. Asked after {@link #open}. */
  default @Nullable Router router() {
    return null;
  }

  /** A pushed message as this protocol sends it. Any thread may call this. */
  default Push frame(Push message) {
    return message;
  }
}

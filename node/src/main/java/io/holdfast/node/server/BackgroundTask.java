package io.holdfast.node.server;

import io.holdfast.node.exec.Executor;

/** Work that a {@link Worker} does a little of after each round of serving clients. */
public interface BackgroundTask {
  /** When a task wants to run again, at the latest. */
  enum Next {
    /** Whenever the worker is next woken. */
    IDLE,
    /** In a millisecond: a lock was held. */
    SOON,
    NOW
  }

  Next run(Executor executor);

  /** The log has gained a record that should reach the replicas before anything else is done. */
  default void shipLog(Executor executor) {}
}

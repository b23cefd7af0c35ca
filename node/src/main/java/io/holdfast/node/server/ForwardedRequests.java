package io.holdfast.node.server;

import io.holdfast.node.memory.Buffer;

/**
 * A client's requests that have gone to other nodes. Their answers come in any order, so this
 * stands before the connection's output and puts them, and the node's own replies, back in theirs.
 */
public interface ForwardedRequests {
  /** Starts a turn: puts what can now be sent into the empty buffer. */
  void beginTurn(Buffer replies);

  /** Ends a turn: takes out the new replies that must wait for an answer. */
  void endTurn(Buffer replies);

  /** Whether nothing is outstanding. */
  boolean isIdle();

  /** Whether the client must wait for answers before it asks for more. */
  boolean isFull();

  /** Whether replies that this node made are among those waiting. */
  boolean withholdsReplies();

  /** The client has sent its last byte or is being dismissed: nothing may go on blocking. */
  void windUp();

  /** Gives up everything outstanding. May be called more than once. */
  void close();
}

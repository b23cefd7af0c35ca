package io.holdfast.node.cluster;

import io.holdfast.protocol.cluster.Shard;

/** What a node is during one epoch. A role ends, with its data at rest, before the next begins. */
sealed interface Role permits Master, Replica {
  long epoch();

  /** Takes an event; one meant for another role is ignored. */
  void handle(NodeEvent event);

  /** Acts on the state of things. Called after every event until {@link #stop}. */
  void review(Shard shard, boolean leaving);

  /** Begins to end the role. May be called again. */
  void stop();

  boolean stopping();

  boolean stopped();

  ServingState servingState();

  boolean online();

  /** Whether the node has reason to think that it holds every acknowledged write. */
  boolean upToDate();
}

package io.holdfast.sentinel.core;

import io.holdfast.protocol.Address;
import io.holdfast.protocol.cluster.Change;
import io.holdfast.protocol.cluster.Message;
import org.jspecify.annotations.Nullable;

/** What a {@link SentinelMachine} asks of its shell. Never call the machine from within one. */
public sealed interface SentinelAction {
  /**
   * Send over the link to this address, dialling if there is none. Never block, and drop what
   * cannot be sent: the machine repeats what matters. Close a link whose data has gone
   * unacknowledged for a few seconds, so that a healed network is noticed soon.
   */
  record Send(Address to, Message message) implements SentinelAction {}

  /**
   * Submit this to the local Raft server, with the wall clock's time for {@link
   * ClusterState#apply}. Do not wait, retry or report failure. Only a leader is asked; the machines
   * of the others forward their changes to it themselves.
   */
  record Propose(Change change) implements SentinelAction {}

  /**
   * Ends a {@link SentinelEvent.Requested}.
   *
   * @param error null on success, or else a RESP error line that starts with its code
   */
  record Answer(long id, @Nullable String error) implements SentinelAction {}

  /** Write a warning to the process's log. */
  record Warn(String text) implements SentinelAction {}

  /** Write an error to the process's log. */
  record LogError(String text) implements SentinelAction {}
}

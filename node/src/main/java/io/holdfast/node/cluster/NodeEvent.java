package io.holdfast.node.cluster;

import io.holdfast.protocol.Address;
import io.holdfast.protocol.cluster.Message;
import io.holdfast.protocol.cluster.Move;
import io.holdfast.protocol.cluster.SyncAnswer;
import io.holdfast.protocol.cluster.SyncRequest;

/** What the shell tells a {@link NodeMachine}. Events about one link must arrive in order. */
public sealed interface NodeEvent
    permits DiskEvent,
        NodeEvent.Tick,
        NodeEvent.Received,
        NodeEvent.Refused,
        NodeEvent.ShutdownRequested,
        NodeEvent.Leading,
        NodeEvent.Drained,
        NodeEvent.Stopped,
        NodeEvent.Following,
        NodeEvent.TurnedAway,
        NodeEvent.ReplayFailed,
        NodeEvent.Synced,
        NodeEvent.SyncRequested,
        NodeEvent.LinkClosed,
        NodeEvent.MoveStep,
        NodeEvent.MoveCopied,
        NodeEvent.MoveFailed {
  /**
   * Due every {@link NodeMachine#TICK}, and at each {@link NodeAction.WakeAt}. Sample the values on
   * the control thread, just before the call.
   *
   * @param offset a master's log tail; a replica's applied offset
   * @param progress changes, at least every 200 ms, for as long as no data thread is stuck: idle
   *     threads count, and so do the steps of a long command
   * @param busy a data thread is in the midst of one long job (a command, a script, a large record
   *     on its way out or in), so the link may stand still through nobody's fault
   * @param stored how far the disk has acknowledged; {@code Long.MAX_VALUE} if it is not waited for
   * @param diskWait for how long the oldest unfinished write or flush of the log has been under way
   */
  record Tick(long offset, long progress, boolean busy, long stored, long diskWait)
      implements NodeEvent {}

  /** A message came on any authenticated link. */
  record Received(Message.ToNode message) implements NodeEvent {}

  /** Dialling for a {@link NodeAction.Send} was refused: nothing listens there. Not a timeout. */
  record Refused(Address address) implements NodeEvent {}

  /** SIGTERM or SHUTDOWN. Keep running until {@link NodeAction.Exit}, which comes in seconds. */
  record ShutdownRequested() implements NodeEvent {}

  /** Completes {@link NodeAction.Lead}: the epoch's first record lies between these offsets. */
  record Leading(long start, long end) implements NodeEvent {}

  /** Completes {@link NodeAction.Drain}, with the log's tail. */
  record Drained(long tail) implements NodeEvent {}

  /**
   * Completes {@link NodeAction.StopLeading}, or ends a {@link NodeAction.Follow} for any reason.
   * From here on the data does not change and nothing is acknowledged.
   *
   * @param offset the end of the last whole record in the store; ignored after a broken full sync
   */
  record Stopped(long offset) implements NodeEvent {}

  /** The master accepted our {@link NodeAction.Follow}. Raise it before wiping or applying. */
  record Following(SyncAnswer answer) implements NodeEvent {}

  /** The master refused our {@link NodeAction.Follow}. {@code why} is a line for operators. */
  record TurnedAway(String why) implements NodeEvent {}

  /**
   * A record of the log or the snapshot failed, perhaps half-way, and was not acknowledged. Let no
   * client see the store until the machine has had this event.
   */
  record ReplayFailed() implements NodeEvent {}

  /** The full sync has ended: the store equals the master's as of {@code offset}. */
  record Synced(long offset) implements NodeEvent {}

  /**
   * A replica has dialled. The answer is {@link NodeAction.AcceptLink} or {@link
   * NodeAction.CloseLink}, in the same call.
   *
   * @param linkId the shell's number for this connection, never reused
   * @param logStart the lowest offset that the log can still be sent from
   */
  record SyncRequested(long linkId, SyncRequest request, long logStart, long tail)
      implements NodeEvent {}

  /** An accepted link has closed. */
  record LinkClosed(long linkId) implements NodeEvent {}

  /**
   * The shell has done its part in a phase of a move, which holds once {@code tail} has committed.
   */
  record MoveStep(long id, Move.Phase phase, long tail) implements NodeEvent {}

  /** A source has been through this much of its data. */
  record MoveCopied(long id, int percent) implements NodeEvent {}

  /** The shell has given up on a move. {@code why} continues a sentence about the shard. */
  record MoveFailed(long id, String why) implements NodeEvent {}
}

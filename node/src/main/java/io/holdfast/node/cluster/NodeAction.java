package io.holdfast.node.cluster;

import io.holdfast.protocol.Address;
import io.holdfast.protocol.cluster.History;
import io.holdfast.protocol.cluster.Message;
import io.holdfast.protocol.cluster.Move;
import io.holdfast.protocol.cluster.NodeInfo;
import io.holdfast.protocol.cluster.SlotRange;
import io.holdfast.protocol.cluster.SyncAnswer;
import io.holdfast.protocol.cluster.SyncRequest;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.slf4j.event.Level;

/**
 * What a {@link NodeMachine} asks of its shell. Start the actions in the order given, and let those
 * for the data threads take effect in that order. Never call the machine from within an action.
 */
public sealed interface NodeAction
    permits DiskAction,
        NodeAction.SetServingState,
        NodeAction.Send,
        NodeAction.WakeAt,
        NodeAction.RememberCluster,
        NodeAction.Log,
        NodeAction.Lead,
        NodeAction.ReleaseReplies,
        NodeAction.Drain,
        NodeAction.StopLeading,
        NodeAction.CloseClients,
        NodeAction.AcceptLink,
        NodeAction.CloseLink,
        NodeAction.Follow,
        NodeAction.StopFollowing,
        NodeAction.Exit,
        NodeAction.BeginMove,
        NodeAction.ImportSlots,
        NodeAction.PauseSlots,
        NodeAction.EndMove {
  /**
   * Make this the serving state that data threads see, before the next action; wake what it lets
   * pass.
   */
  record SetServingState(ServingState servingState) implements NodeAction {}

  /**
   * Send over the link to this address, dialling if there is none. Never block, and drop what
   * cannot be sent: the machine repeats what matters. Close a link whose data has gone
   * unacknowledged for a few seconds, so that a healed network is noticed soon.
   */
  record Send(Address to, Message message) implements NodeAction {}

  /** Deliver one extra {@link NodeEvent.Tick} at this time. */
  record WakeAt(long time) implements NodeAction {}

  /** Store the cluster's id in the node's directory, before the next action. */
  record RememberCluster(String clusterId) implements NodeAction {}

  /** Write a line to the process's log. */
  record Log(Level level, String text) implements NodeAction {}

  /**
   * Become master: empty the store if {@code wipe}, hold replies by {@code commits}, append the
   * epoch's first record (any record of at least one byte that changes no key), then raise {@link
   * NodeEvent.Leading}. The log keeps what it had, so that the other replicas can resume from it.
   * The first record includes what {@link EndMove} logs for {@code slots}.
   *
   * @param history what the files are to say, {@linkplain History#branch branched} at the log's
   *     tail, before they get the first record
   */
  record Lead(long epoch, boolean wipe, History history, CommitPoint commits, List<SlotRange> slots)
      implements NodeAction {}

  /** The commit offset rose because a replica is no longer waited for: release held replies. */
  record ReleaseReplies() implements NodeAction {}

  /**
   * The serving state is {@link ServingState.Mode#PAUSED}. Raise {@link NodeEvent.Drained} once
   * every data thread has seen that and finished the command it was running.
   */
  record Drain() implements NodeAction {}

  /**
   * Stop being master; the serving state is already shut. Let running commands end, close all
   * links, empty the near caches or wait out their leases, and send the replies that have committed
   * and passed the lease check. Close, without a word, each client that has any other reply held.
   * Then raise {@link NodeEvent.Stopped}. Commands that have not started stay held: this node may
   * be promoted again.
   */
  record StopLeading() implements NodeAction {}

  /** Another node has taken over from this one: close all clients, so that they look for it. */
  record CloseClients() implements NodeAction {}

  /**
   * Send {@code answer}, then a full sync or the log from the requested position, and pass the
   * replica's acknowledgements to {@code acks}. Close the link if the log has moved past it. Refuse
   * a replica that is not waited for and is too small for the data.
   */
  record AcceptLink(long linkId, NodeInfo replica, SyncAnswer answer, CommitPoint.Acks acks)
      implements NodeAction {}

  /** Close this link, accepted or not, if it is still open. */
  record CloseLink(long linkId) implements NodeAction {}

  /**
   * Dial the master and send {@code request}. Raise {@link NodeEvent.Following} on its answer, and
   * {@link NodeEvent.Synced} at the end of a full sync. Apply whole records, append them to the own
   * log at the same offsets, and acknowledge each once it is applied and the disk has acknowledged
   * it (also once on resuming and once when a full sync ends). However it ends, a failed dial
   * included, raise exactly one {@link NodeEvent.Stopped} and do not redial. Before that, raise
   * {@link NodeEvent.TurnedAway} if the master refuses, and {@link NodeEvent.ReplayFailed} if a
   * record fails.
   */
  record Follow(Address master, SyncRequest request) implements NodeAction {}

  /** End the current {@link Follow} soon. Do nothing if it has already ended. */
  record StopFollowing() implements NodeAction {}

  /**
   * The data is at rest. Save it under {@code label}, or save nothing if that is null; then exit.
   *
   * @param onlyCopy the shard may have no other. If the data then cannot be saved, and the files do
   *     not hold it already, do not exit. Start a new machine under a new incarnation, as if the
   *     store had just been loaded from a snapshot with this label.
   */
  record Exit(@Nullable SnapshotLabel label, boolean onlyCopy) implements NodeAction {}

  /**
   * Take part in a move. Raise {@link NodeEvent.MoveStep} for {@code PREPARING} once the layout is
   * settled. A source then takes the target's link, and raises the step for {@code COPYING} when
   * the target has the snapshot and is close behind. Either side may raise {@link
   * NodeEvent.MoveFailed}.
   */
  record BeginMove(Move move, boolean source) implements NodeAction {}

  /**
   * For a target: log that the slots are arriving, dial the source, and raise the step for {@code
   * COPYING}. Apply and log what comes. At the link's end, log that the slots have arrived and
   * raise the step for {@code SWITCHING}.
   */
  record ImportSlots() implements NodeAction {}

  /**
   * For a source: log that the slots are leaving, which pauses them; raise the step for {@code
   * SWITCHING}; and end the link after the last change.
   */
  record PauseSlots() implements NodeAction {}

  /**
   * Close the move's link, and log the layout that {@link SlotLayout#endingWith} these slots gives.
   */
  record EndMove(List<SlotRange> slots) implements NodeAction {}
}

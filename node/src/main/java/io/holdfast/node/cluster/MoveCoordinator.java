package io.holdfast.node.cluster;

import io.holdfast.protocol.cluster.Move;
import io.holdfast.protocol.cluster.NodeStatus;
import io.holdfast.protocol.cluster.Shard;
import io.holdfast.protocol.cluster.SlotRange;
import org.jspecify.annotations.Nullable;

/**
 * A master's part in slot moves. It does what the move's phase in the map calls for, and reports a
 * phase as finished once its in-sync set has the records that it took.
 *
 * <p>It decides no outcome. Slots that are paused stay so, whatever fails, until the map no longer
 * shows the move; and then they are whoever's the map says.
 *
 * <p>Once a move commits the source deletes its keys, so a power cut must not take them from the
 * target. Both shards therefore flush each write during the switch.
 */
final class MoveCoordinator {
  private final Turn turn;

  private @Nullable Move move;
  private NodeEvent.@Nullable MoveStep uncommitted;
  private long steppedAt;
  private Move.@Nullable Phase finished;
  private int percent;
  private @Nullable String failure;

  MoveCoordinator(Turn turn) {
    this.turn = turn;
  }

  /** The id of the move for which this shard's nodes flush each write, or 0. */
  static long flushingFor(Shard shard) {
    Move move = shard.move();
    return move != null && move.phase() == Move.Phase.SWITCHING ? move.id() : 0;
  }

  NodeStatus.@Nullable MoveProgress progress() {
    return move == null ? null : new NodeStatus.MoveProgress(move.id(), finished, percent, failure);
  }

  void handle(NodeEvent event) {
    switch (event) {
      case NodeEvent.MoveStep step when isCurrent(step.id()) -> {
        uncommitted = step;
        steppedAt = turn.now();
      }
      case NodeEvent.MoveCopied copied when isCurrent(copied.id()) -> percent = copied.percent();
      case NodeEvent.MoveFailed failed when isCurrent(failed.id()) -> failure = failed.why();
      default -> {}
    }
  }

  /**
   * For a master that serves.
   *
   * @param flushed whether the in-sync set has flushed what it has acknowledged, for this move
   */
  void review(Shard shard, long acknowledged, boolean flushed) {
    Move latest = shard.move();
    if (move != null && (latest == null || latest.id() != move.id())) {
      end(shard);
    }
    if (latest != null && !latest.equals(move)) {
      move = latest;
      enterPhase(latest, latest.source().equals(shard.name()));
    }
    if (uncommitted != null
        && acknowledged >= uncommitted.tail()
        && (flushed || uncommitted.phase() != Move.Phase.SWITCHING)) {
      finished = uncommitted.phase();
      uncommitted = null;
    } else if (uncommitted != null) {
      turn.poll(steppedAt);
    }
  }

  /** No phase is skipped, since none ends without this master's report. */
  private void enterPhase(Move latest, boolean source) {
    if (latest.phase() == Move.Phase.PREPARING) {
      turn.log(
          "Moving %d slots from %s to %s"
              .formatted(SlotRange.count(latest.slots()), latest.source(), latest.target()));
      turn.act(new NodeAction.BeginMove(latest, source));
    } else if (latest.phase() == Move.Phase.COPYING && !source) {
      turn.act(new NodeAction.ImportSlots());
    } else if (latest.phase() == Move.Phase.SWITCHING && source) {
      turn.act(new NodeAction.PauseSlots());
    }
  }

  private void end(Shard shard) {
    turn.act(new NodeAction.EndMove(shard.slots()));
    turn.log("The move is over; this shard has " + SlotRange.count(shard.slots()) + " slots");
    move = null;
    uncommitted = null;
    finished = null;
    percent = 0;
    failure = null;
  }

  private boolean isCurrent(long id) {
    return move != null && move.id() == id;
  }
}

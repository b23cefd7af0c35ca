package io.holdfast.sentinel.core;

import io.holdfast.protocol.cluster.Change;
import io.holdfast.protocol.cluster.Move;
import io.holdfast.protocol.cluster.NodeStatus;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;

/**
 * Sees slot moves through: ends a phase when both masters report it finished, and calls a move off
 * when either cannot go on. Like a failover, a move is all in the map, so no one sentinel owns it.
 */
final class MoveSupervisor {
  /** How long slots may stay paused. */
  private static final int SWITCH_DOWN_AFTERS = 3;

  private final Turn turn;
  private final Proposals proposals;
  private final Map<String, ShardSupervisor> supervisors;

  MoveSupervisor(Turn turn, Proposals proposals, Map<String, ShardSupervisor> supervisors) {
    this.turn = turn;
    this.proposals = proposals;
    this.supervisors = supervisors;
  }

  /** Takes the next step of this shard's move, if it has one. */
  void review(ShardSupervisor either) {
    Move move = either.shard().move();
    if (move == null) {
      return;
    }
    ShardSupervisor source = Objects.requireNonNull(supervisors.get(move.source()));
    ShardSupervisor target = Objects.requireNonNull(supervisors.get(move.target()));
    if (hasFinished(source, move) && hasFinished(target, move)) {
      proposals.propose(new Change.AdvanceMove(move.source(), move.id(), move.phase()));
      return;
    }
    // The target first: when it gives up, the source knows only that the link has ended.
    trouble(target, move)
        .or(() -> trouble(source, move))
        .ifPresent(why -> proposals.propose(new Change.AbortMove(move.source(), move.id(), why)));
  }

  private static boolean hasFinished(ShardSupervisor side, Move move) {
    return side.moveProgress().filter(progress -> progress.finished() == move.phase()).isPresent();
  }

  private Optional<String> trouble(ShardSupervisor side, Move move) {
    String shard = "shard " + side.shard().name();
    if (side.hasLostMaster()) {
      return Optional.of("the master of " + shard + " is down");
    }
    if (move.phase() == Move.Phase.SWITCHING
        && !hasFinished(side, move)
        && side.sinceStepBegan() > SWITCH_DOWN_AFTERS * turn.downAfter()) {
      return Optional.of(shard + " did not finish while the slots were paused");
    }
    return side.moveProgress().map(NodeStatus.MoveProgress::failure).map(why -> shard + " " + why);
  }
}

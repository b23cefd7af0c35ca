package io.holdfast.sentinel.core;

import io.holdfast.protocol.cluster.Change;
import io.holdfast.protocol.cluster.Move;
import io.holdfast.protocol.cluster.Shard;
import io.holdfast.protocol.cluster.SlotRange;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Applies the changes that concern a slot move, to both of its shards at once. */
final class MoveTransition {
  private final Map<String, Shard> shards;
  private final List<EventDraft> drafts;

  /** Changes {@code shards} in place. */
  MoveTransition(Map<String, Shard> shards, List<EventDraft> drafts) {
    this.shards = shards;
    this.drafts = drafts;
  }

  /** Why these slots cannot start to move now, if they cannot. */
  static Optional<String> obstacle(Shard source, Shard target, List<SlotRange> slots) {
    if (source.name().equals(target.name()) || slots.isEmpty()) {
      return Optional.of("a move takes two shards and at least one slot");
    }
    for (Shard shard : List.of(source, target)) {
      if (shard.move() != null) {
        return Optional.of("shard " + shard.name() + " is in another move");
      }
      if (shard.failingOver() || shard.successor() != null) {
        return Optional.of("shard " + shard.name() + " is changing its master");
      }
    }
    List<SlotRange> foreign = SlotRange.minus(slots, source.slots());
    return foreign.isEmpty()
        ? Optional.empty()
        : Optional.of(
            "shard " + source.name() + " does not own slot " + foreign.getFirst().first());
  }

  /** Returns whether the change's conditions held. {@code version} is the map's next. */
  boolean apply(Change.OfMove change, long version) {
    Shard source = shards.get(change.source());
    if (source == null) {
      return false;
    }
    Move move = source.move();
    return switch (change) {
      case Change.StartMove start -> start(source, start, version);
      case Change.AdvanceMove advance ->
          move != null
              && move.id() == advance.id()
              && move.phase() == advance.finished()
              && advance(move);
      case Change.AbortMove abort ->
          move != null && move.id() == abort.id() && abort(move, abort.reason());
    };
  }

  /** Ends the move of a shard whose master is about to change. */
  void abortIfUnsteady(String name) {
    Shard shard = shard(name);
    Move move = shard.move();
    if (move != null && (shard.failingOver() || shard.successor() != null)) {
      abort(move, "shard " + name + " is changing its master");
    }
  }

  private boolean start(Shard source, Change.StartMove start, long id) {
    Shard target = shards.get(start.target());
    if (target == null
        || source.epoch() != start.epoch()
        || source.inSyncVersion() != start.inSyncVersion()
        || obstacle(source, target, start.slots()).isPresent()) {
      return false;
    }
    Move move =
        new Move(
            id,
            source.name(),
            source.masterNode().address(),
            target.name(),
            start.slots(),
            Move.Phase.PREPARING);
    shards.put(source.name(), source.with(source.slots(), move, source.inSyncVersion() + 1));
    update(move.target(), List.of(), List.of(), move);
    return drafts.add(EventDraft.about("+move", move));
  }

  private boolean advance(Move move) {
    switch (move.phase()) {
      case PREPARING -> replace(move, move.in(Move.Phase.COPYING));
      case COPYING -> replace(move, move.in(Move.Phase.SWITCHING));
      case SWITCHING -> {
        update(move.source(), List.of(), move.slots(), null);
        update(move.target(), move.slots(), List.of(), null);
        drafts.add(EventDraft.about("+moved", move));
      }
    }
    return true;
  }

  private boolean abort(Move move, String reason) {
    replace(move, null);
    return drafts.add(EventDraft.about("-move", move).because(reason));
  }

  private void replace(Move move, @Nullable Move next) {
    update(move.source(), List.of(), List.of(), next);
    update(move.target(), List.of(), List.of(), next);
  }

  private void update(
      String name, List<SlotRange> gained, List<SlotRange> lost, @Nullable Move move) {
    Shard shard = shard(name);
    List<SlotRange> slots = SlotRange.minus(SlotRange.plus(shard.slots(), gained), lost);
    shards.put(name, shard.with(slots, move, shard.inSyncVersion()));
  }

  private Shard shard(String name) {
    return Objects.requireNonNull(shards.get(name));
  }
}

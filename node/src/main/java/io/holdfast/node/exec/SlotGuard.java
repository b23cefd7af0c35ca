package io.holdfast.node.exec;

import io.holdfast.node.command.Args;
import io.holdfast.node.command.Command;
import io.holdfast.node.command.Flag;
import io.holdfast.node.command.KeySlot;
import io.holdfast.node.command.Keys;
import io.holdfast.node.exec.SlotTable.State;
import io.holdfast.node.session.Entrance;
import io.holdfast.node.session.Session;

/**
 * Keeps one thread's commands to the slots that the node serves. A {@link Router} chooses a node by
 * the map, which may be out of date; this check is made under the locks, and is final.
 */
final class SlotGuard {
  /** Whether the running command's scripts and patterns must keep to one slot. */
  private boolean confining;

  private SlotTable table = SlotTable.WHOLE;
  private int slot;

  /** Returns the worst state among the slots that the command needs. */
  State enter(SlotTable slots, Session session, Command command, Args args) {
    boolean everyShard = command.is(Flag.EVERY_SHARD) || ExactlyOnce.isEnquiry(session, command);
    if (everyShard && !coversWhatIsExpected(slots, session, command)) {
      return State.ELSEWHERE;
    }
    if (slots.ownsAll() && session.entrance != Entrance.CLUSTER) {
      confining = false;
      return State.MINE;
    }
    table = slots;
    confining = slots.anyElsewhere() || session.entrance == Entrance.CLUSTER;
    if (command.is(Flag.WHILE_SUBSCRIBED) && session.entrance != Entrance.LINK) {
      return State.MINE; // A router that listens elsewhere keeps its client's subscriptions here.
    }
    Session.Transaction queue = command.is(Flag.RUNS_QUEUE) ? session.transaction : null;
    State state = queue == null ? ofKeys(command.keys(), args) : ofQueue(queue);
    boolean mayTouchAny = queue != null || command.is(Flag.WHOLE_STORE);
    return state == State.MINE && mayTouchAny && slots.isPaused() ? State.PAUSED : state;
  }

  /** Stops confining the command that entered. */
  void lift() {
    confining = false;
  }

  /** Whether a command may run inside the one that entered. */
  boolean admits(Session session, Command command, Args args) {
    if (!confining) {
      return true;
    }
    boolean needsOthers = command.is(Flag.EVERY_SHARD) && session.entrance != Entrance.CLUSTER;
    return !needsOthers && admits(KeySlot.of(command, args));
  }

  /** Whether the command that entered may use a key that it did not declare. */
  boolean admits(long key, int length) {
    return !confining || admits(KeySlot.of(key, length));
  }

  /** By an old map, a command for the whole cluster would miss slots and not know it. */
  private static boolean coversWhatIsExpected(SlotTable slots, Session session, Command command) {
    return switch (session.entrance) {
      case CLUSTER -> true;
      case LINK -> session.options.expectedSlots == SlotTable.stamp(slots.layout().owned());
      case PLAIN, MASTERS ->
          !slots.anyElsewhere() || (session.options.knowsShards && command.is(Flag.READONLY));
    };
  }

  private boolean admits(int wanted) {
    int merged = KeySlot.merge(slot, wanted);
    if (merged == KeySlot.MIXED || (merged >= 0 && table.of(merged) != State.MINE)) {
      return false;
    }
    slot = merged;
    return true;
  }

  private State ofKeys(Keys keys, Args args) {
    State worst = State.MINE;
    slot = KeySlot.NONE;
    for (int i = keys.next(args, 0); i != 0; i = keys.next(args, i)) {
      int next = KeySlot.of(args.address(i), args.length(i));
      slot = KeySlot.merge(slot, next);
      worst = table.of(next).compareTo(worst) > 0 ? table.of(next) : worst;
    }
    return worst;
  }

  private State ofQueue(Session.Transaction queue) {
    slot = queue.hasFailed() ? KeySlot.NONE : queue.slot();
    if (slot == KeySlot.MIXED && table.anyElsewhere()) {
      return State.ELSEWHERE;
    }
    return slot < 0 ? State.MINE : table.of(slot);
  }
}

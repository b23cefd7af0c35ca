package io.holdfast.node.exec;

import io.holdfast.node.command.Args;
import io.holdfast.node.command.Command;
import io.holdfast.node.command.Flag;
import io.holdfast.node.command.Keys;
import io.holdfast.node.session.Session;
import io.holdfast.node.store.Snapshot;
import io.holdfast.node.store.Store;
import java.util.function.BiPredicate;

/**
 * Finds the writes that would have a large value copied whole under their locks, for a snapshot or
 * a slot move. They wait, so that nobody else has to. The caller holds the command's locks.
 */
final class LargeValues {
  private LargeValues() {}

  /** Whether a snapshot has yet to save a large value that the command names. */
  static boolean awaitSnapshot(Engine engine, Session session, Command command, Args args) {
    return engine.store().hasSnapshots()
        && anyWrite(
            session, command, args, (write, words) -> isDeferred(engine.store(), write, words));
  }

  /** Whether the command must wait for the end of a slot move. */
  static boolean awaitMove(Engine engine, Session session, Command command, Args args) {
    LogTaps taps = engine.taps();
    return !taps.isEmpty() && anyWrite(session, command, args, taps::holdsBack);
  }

  /** Asks about every key, so that all of them are on their way at once. */
  private static boolean isDeferred(Store store, Command command, Args args) {
    boolean deferred = false;
    Keys keys = command.keys();
    for (int i = keys.next(args, 0); i != 0; i = keys.next(args, i)) {
      deferred |= Snapshot.defers(store, args.address(i), args.length(i), args.hash(i));
    }
    return deferred;
  }

  private static boolean anyWrite(
      Session session, Command command, Args args, BiPredicate<Command, Args> test) {
    Session.Transaction transaction = session.transaction;
    if (!command.is(Flag.RUNS_QUEUE) || transaction == null) {
      return test.test(command, args);
    }
    boolean[] found = {false};
    transaction.forEach(
        (queued, words) -> found[0] |= queued.mayWrite() && test.test(queued, words));
    return found[0];
  }
}

package io.holdfast.node.migration;

import io.holdfast.node.command.Args;
import io.holdfast.node.command.Command;
import io.holdfast.node.command.Flag;
import io.holdfast.node.command.Keys;
import io.holdfast.node.exec.Batch;
import io.holdfast.node.exec.Engine;
import io.holdfast.node.exec.LogTap;
import io.holdfast.node.log.ReplicationLog;
import io.holdfast.node.resp.RequestParser;
import io.holdfast.node.snapshot.SnapshotQueue;
import io.holdfast.node.store.Entry;
import io.holdfast.node.store.Keyspace;
import io.holdfast.node.store.MovingKeys;
import io.holdfast.node.store.Snapshot;
import io.holdfast.node.store.Store;
import java.util.HashSet;
import java.util.Locale;
import java.util.Set;
import java.util.function.IntPredicate;

/**
 * Passes a source's changes to moving keys on to the target, in the link of their snapshot.
 *
 * <p>The log holds commands, and the target has only the moving keys. A command whose keys all move
 * therefore replays there as it ran here. One that mixes moving and staying keys would not, so its
 * moving keys are sent again, whole, as its record left them. So are those of any later command of
 * the record that names one of them. A mixed command that names a large moving value would cost too
 * much that way, and waits for the end of the move.
 */
final class SlotTap implements LogTap {

  private static final String AT = ReplicationLog.AT.toLowerCase(Locale.ROOT);

  private final Store store;
  private final SnapshotQueue queue;
  private final UncommittedReplies replies;
  private final MovingKeys.Test moving;
  private final RequestParser parser;
  private final Batch batch = new Batch();

  /** The hashes of the keys that the current record leaves wrong on the target. */
  private Set<Long> spoiled = new HashSet<>();

  SlotTap(Engine engine, SnapshotQueue queue, UncommittedReplies replies, MovingKeys.Test moving) {
    this.replies = replies;
    this.store = engine.store();
    this.queue = queue;
    this.moving = moving;
    this.parser = RequestParser.forLog(engine.table());
  }

  @Override
  public synchronized void logged(Keyspace keyspace, int db, long address, long length) {
    pass(keyspace, db, address, address + length, false);
    if (!spoiled.isEmpty()) {
      pass(keyspace, db, address, address + length, true);
      spoiled = new HashSet<>();
    }
  }

  /** A command that splits, such as MSET or DEL, leaves no more in a key than it brings. */
  @Override
  public boolean holdsBack(Command command, Args args) {
    if (command.is(Flag.SPLITS) || !anyKey(command, args, i -> !moves(args, i))) {
      return false;
    }
    return anyKey(
        command,
        args,
        i ->
            moves(args, i)
                && Snapshot.isLarge(store, args.address(i), args.length(i), args.hash(i)));
  }

  /** Forwards a record's commands, or resends its spoiled keys. */
  private void pass(Keyspace keyspace, int firstDb, long start, long end, boolean resend) {
    int db = firstDb;
    for (long at = start; at < end; at = batch.end(batch.size() - 1)) {
      parser.parse(at, end, true, batch);
      for (int i = 0; i < batch.size(); i++) {
        Args args = batch.args(i);
        Command command = batch.command(i);
        if (command == null) {
          db = args.is(0, AT) ? (int) args.integer(1) : db;
        } else if (resend) {
          resend(keyspace, db, command.keys(), args);
        } else {
          forward(db, keyspace.now(), command, args);
        }
      }
    }
  }

  private void forward(int db, long now, Command command, Args args) {
    boolean moves = false;
    boolean stays = false;
    boolean spoils = false;
    Keys keys = command.keys();
    for (int i = keys.next(args, 0); i != 0; i = keys.next(args, i)) {
      boolean matches = moves(args, i);
      moves |= matches;
      stays |= !matches;
      spoils |= !spoiled.isEmpty() && spoiled.contains(args.hash(i));
    }
    if (command.is(Flag.REPLY_RECORD)) {
      replies.add(args);
    } else if (!stays && !spoils && command.is(moves ? Flag.WRITE : Flag.FOLLOWS_SLOTS)) {
      queue.append(db, now, args);
    }
    if (spoils || (moves && stays)) {
      for (int i = keys.next(args, 0); i != 0; i = keys.next(args, i)) {
        if (moves(args, i)) {
          spoiled.add(args.hash(i));
        }
      }
    }
  }

  private boolean moves(Args args, int key) {
    return moving.matches(args.address(key), args.length(key));
  }

  private static boolean anyKey(Command command, Args args, IntPredicate test) {
    Keys keys = command.keys();
    for (int i = keys.next(args, 0); i != 0; i = keys.next(args, i)) {
      if (test.test(i)) {
        return true;
      }
    }
    return false;
  }

  /** COPY can put a key in another database than the command's. */
  private void resend(Keyspace keyspace, int commandDb, Keys keys, Args args) {
    for (int i = keys.next(args, 0); i != 0; i = keys.next(args, i)) {
      boolean wrong = spoiled.contains(args.hash(i)) && moves(args, i);
      for (int db = 0; wrong && db < Store.DATABASES; db++) {
        Entry entry = keyspace.inspect(db, args.address(i), args.length(i), args.hash(i));
        if (db == commandDb || entry.exists()) {
          queue.appendWhole(entry);
        }
      }
    }
  }
}

package io.holdfast.node.replication;

import io.holdfast.node.command.Args;
import io.holdfast.node.command.Batch;
import io.holdfast.node.command.Command;
import io.holdfast.node.command.DelayedFlush;
import io.holdfast.node.command.Engine;
import io.holdfast.node.command.Flag;
import io.holdfast.node.command.Keys;
import io.holdfast.node.command.LogTap;
import io.holdfast.node.command.ReplyRecords;
import io.holdfast.node.log.ReplicationLog;
import io.holdfast.node.resp.RequestParser;
import io.holdfast.node.snapshot.SnapshotStream;
import io.holdfast.node.store.Entry;
import io.holdfast.node.store.Keyspace;
import io.holdfast.node.store.Store;
import io.holdfast.node.store.Strangers;
import java.util.Locale;
import java.util.Set;

/**
 * Passes a source's changes to moving keys on to the target, in the stream of their snapshot.
 *
 * <p>The log holds commands, and the target has only the moving keys. A command whose keys all move
 * therefore replays there as it ran here. One that mixes moving and staying keys would not, so the
 * moving keys of its record are sent again, whole, as the record left them.
 */
final class SlotTap implements LogTap {
  /** Scripts, reply records and a delayed flush belong to no slot, so the target gets them all. */
  private static final Set<String> KEYLESS =
      Set.of("script|load", "hf.forgetful", DelayedFlush.COMMAND);

  private static final String REPLY_RECORD = ReplyRecords.RECORD.toLowerCase(Locale.ROOT);

  private static final String AT = ReplicationLog.AT.toLowerCase(Locale.ROOT);

  private final SnapshotStream stream;
  private final UncommittedReplies replies;
  private final Strangers.Test moving;
  private final RequestParser parser;
  private final Batch batch = new Batch();

  SlotTap(Engine engine, SnapshotStream stream, UncommittedReplies replies, Strangers.Test moving) {
    this.replies = replies;
    this.stream = stream;
    this.moving = moving;
    this.parser = RequestParser.forLog(engine.table());
  }

  @Override
  public synchronized void logged(Keyspace keyspace, int db, long address, long length) {
    if (!pass(keyspace, db, address, address + length, false)) {
      pass(keyspace, db, address, address + length, true);
    }
  }

  /** Forwards a record's commands, or resends its keys. Returns false if a command was mixed. */
  private boolean pass(Keyspace keyspace, int firstDb, long start, long end, boolean resend) {
    int db = firstDb;
    boolean pure = true;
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
          pure &= forward(db, keyspace.now(), command, args);
        }
      }
    }
    return pure;
  }

  private boolean forward(int db, long now, Command command, Args args) {
    boolean moves = false;
    boolean stays = false;
    Keys keys = command.keys();
    for (int i = keys.next(args, 0); i != 0; i = keys.next(args, i)) {
      boolean matches = moving.matches(args.address(i), args.length(i));
      moves |= matches;
      stays |= !matches;
    }
    if (command.name().equals(REPLY_RECORD)) {
      replies.add(args);
    } else if (!stays && (moves ? command.is(Flag.WRITE) : KEYLESS.contains(command.name()))) {
      stream.append(db, now, args);
    }
    return !(moves && stays);
  }

  /** COPY can put a key in another database than the command's. */
  private void resend(Keyspace keyspace, int commandDb, Keys keys, Args args) {
    for (int i = keys.next(args, 0); i != 0; i = keys.next(args, i)) {
      boolean moves = moving.matches(args.address(i), args.length(i));
      for (int db = 0; moves && db < Store.DATABASES; db++) {
        Entry entry = keyspace.inspect(db, args.address(i), args.length(i), args.hash(i));
        if (db == commandDb || entry.exists()) {
          stream.appendWhole(entry);
        }
      }
    }
  }
}

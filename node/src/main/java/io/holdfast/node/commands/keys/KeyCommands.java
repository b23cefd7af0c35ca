package io.holdfast.node.commands.keys;

import static io.holdfast.node.command.Flag.DENYOOM;
import static io.holdfast.node.command.Flag.FAST;
import static io.holdfast.node.command.Flag.QUICK;
import static io.holdfast.node.command.Flag.READONLY;
import static io.holdfast.node.command.Flag.SPLITS;
import static io.holdfast.node.command.Flag.WRITE;

import io.holdfast.node.command.Access;
import io.holdfast.node.command.Args;
import io.holdfast.node.command.CommandException;
import io.holdfast.node.command.DatabaseUse;
import io.holdfast.node.command.Family;
import io.holdfast.node.command.Keys;
import io.holdfast.node.exec.Call;
import io.holdfast.node.exec.Notice;
import io.holdfast.node.exec.Row;
import io.holdfast.node.store.Entry;

/** Deleting, finding, renaming and copying keys of any type. */
public final class KeyCommands {
  private static final Keys DELETED = Keys.ALL.access(Access.WRITE);
  private static final Keys COUNTED = Keys.ALL.access(Access.METADATA);
  private static final Keys COPIED = Keys.FIRST_TWO.access(Access.READ, Access.WRITE);

  public static final Family FAMILY =
      new Family(
          "generic",
          new Row("del", -2, DELETED, KeyCommands::delete, WRITE, QUICK, SPLITS),
          new Row("unlink", -2, DELETED, KeyCommands::delete, WRITE, FAST, SPLITS),
          new Row("exists", -2, COUNTED, KeyCommands::exists, READONLY, FAST, SPLITS),
          new Row("touch", -2, COUNTED, KeyCommands::touch, READONLY, FAST, SPLITS),
          new Row("type", 2, Keys.METADATA, KeyCommands::type, READONLY, FAST),
          new Row("rename", 3, Keys.FROM_TO, KeyCommands::rename, WRITE),
          new Row("renamenx", 3, Keys.FROM_TO, KeyCommands::renameNx, WRITE, FAST),
          new Row("copy", -3, COPIED, KeyCommands::copy, WRITE, DENYOOM)
              .using(DatabaseUse.SELECTED.andAfter("db", 3)),
          new Row("move", 3, Keys.FIRST, KeyCommands::move, WRITE, FAST)
              .using(DatabaseUse.SELECTED.andAt(2)));

  private KeyCommands() {}

  private static void delete(Call call) {
    call.checkKeyLengths();
    int deleted = 0;
    for (int i = 1; i < call.args().count(); i++) {
      try (Entry entry = call.peek(i)) {
        if (entry.delete()) {
          call.notify(Notice.GENERIC, "del", entry);
          deleted++;
        }
      }
    }
    call.reply().integer(deleted);
  }

  private static void exists(Call call) {
    int found = 0;
    for (int i = 1; i < call.args().count(); i++) {
      try (Entry entry = call.peek(i)) {
        found += entry.exists() ? 1 : 0;
      }
    }
    call.reply().integer(found);
  }

  /** Counts as a use even under CLIENT NO-TOUCH. */
  private static void touch(Call call) {
    int found = 0;
    for (int i = 1; i < call.args().count(); i++) {
      try (Entry entry = open(call, call.session().db, i)) {
        found += entry.exists() ? 1 : 0;
      }
    }
    call.reply().integer(found);
  }

  private static void type(Call call) {
    Entry entry = call.peek(1);
    call.reply().simple(entry.exists() ? entry.type().label() : "none");
  }

  private static void rename(Call call) {
    rename(call, true);
    call.reply().ok();
  }

  private static void renameNx(Call call) {
    call.reply().integer(rename(call, false));
  }

  private static boolean rename(Call call, boolean replace) {
    Entry source = call.key(1);
    if (!source.exists()) {
      throw CommandException.error("no such key");
    }
    Entry target = call.key(2);
    if (target.isSameKey(source) || (target.exists() && !replace)) {
      return false;
    }
    target.moveFrom(source);
    call.notify(Notice.GENERIC, "rename_from", source);
    call.notify(Notice.GENERIC, "rename_to", target);
    return true;
  }

  private static void copy(Call call) {
    Args args = call.args();
    int db = call.session().db;
    boolean replace = false;
    for (int i = 3; i < args.count(); i++) {
      if (args.is(i, "replace")) {
        replace = true;
      } else if (args.is(i, "db") && i + 1 < args.count()) {
        db = DatabaseCommands.index(args, ++i);
      } else {
        throw CommandException.syntax();
      }
    }
    Entry source = call.key(1);
    Entry target = distinct(open(call, db, 2), source);
    boolean copies = source.exists() && (replace || !target.exists());
    if (copies) {
      call.keyspace().reserve(source.bytes());
      target.copyFrom(source);
      call.notify(Notice.GENERIC, "copy_to", target);
    }
    call.reply().integer(copies);
  }

  private static void move(Call call) {
    int db = DatabaseCommands.index(call.args(), 2);
    Entry source = call.key(1);
    Entry target = distinct(open(call, db, 1), source);
    boolean moves = source.exists() && !target.exists();
    if (moves) {
      target.moveFrom(source);
      call.notify(Notice.GENERIC, "move_from", source);
      call.notify(Notice.GENERIC, "move_to", target);
    }
    call.reply().integer(moves);
  }

  private static Entry distinct(Entry target, Entry source) {
    if (target.isSameKey(source)) {
      throw CommandException.error("source and destination objects are the same");
    }
    return target;
  }

  /** A name has the same partition in every database, so its lock is already held. */
  private static Entry open(Call call, int db, int i) {
    Args args = call.args();
    return call.keyspace().open(db, args.address(i), args.length(i), args.hash(i));
  }
}

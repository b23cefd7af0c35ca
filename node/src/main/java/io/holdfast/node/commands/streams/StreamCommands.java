package io.holdfast.node.commands.streams;

import static io.holdfast.node.command.Flag.DENYOOM;
import static io.holdfast.node.command.Flag.FAST;
import static io.holdfast.node.command.Flag.READONLY;

import io.holdfast.node.command.Args;
import io.holdfast.node.command.CommandException;
import io.holdfast.node.command.CommandTable;
import io.holdfast.node.command.Family;
import io.holdfast.node.command.Keys;
import io.holdfast.node.commands.Effects;
import io.holdfast.node.exec.Call;
import io.holdfast.node.exec.Notice;
import io.holdfast.node.exec.Row;
import io.holdfast.node.store.Entry;
import io.holdfast.node.text.RespWriter;
import io.holdfast.node.value.stream.StreamId;

/** Adding, listing and removing a stream's entries. */
public final class StreamCommands {
  private static final byte[] MAXLEN = {'M', 'A', 'X', 'L', 'E', 'N'};

  private static final Family FAMILY =
      new Family(
          Streams.FAMILY,
          Streams.write("xadd", -5, Keys.TARGET, StreamCommands::add, DENYOOM, FAST),
          Streams.write("xtrim", -4, Keys.TARGET, StreamCommands::trim),
          Streams.write("xdel", -3, Keys.TARGET, StreamCommands::delete, FAST),
          Streams.write("xsetid", -3, Keys.TARGET, StreamCommands::setId, DENYOOM, FAST),
          new Row("xlen", 2, Keys.METADATA, StreamCommands::length, READONLY, FAST),
          new Row("xrange", -4, Keys.FIRST, c -> range(c, true), READONLY),
          new Row("xrevrange", -4, Keys.FIRST, c -> range(c, false), READONLY));

  private StreamCommands() {}

  /** Adds every stream command. */
  public static void install(CommandTable table) {
    table.add(FAMILY);
    table.add(StreamReads.FAMILY);
    table.add(GroupCommands.FAMILY);
    table.add(PendingCommands.FAMILY);
    table.add(StreamInfo.FAMILY);
    table.add(StreamLoader.FAMILY);
  }

  private static void add(Call call) {
    Args args = call.args();
    Streams s = Streams.of(call);
    s.trim.clear();
    boolean creates = true;
    int at = 2;
    while (at < args.count() && !Ids.isSign(args, at, '*')) {
      int next = s.trim.parse(args, at);
      if (next == at && !args.is(at, "nomkstream")) {
        break;
      }
      creates &= next != at;
      at = Math.max(next, at + 1);
    }
    StreamId id = s.start;
    boolean automatic = at == args.count() || Ids.isSign(args, at, '*');
    boolean open = automatic || Ids.exactOrOpen(args, at, id);
    s.trim.check(false);
    int words = args.count() - at - 1;
    if (words < 2 || words % 2 != 0) {
      throw CommandException.arity(call.command());
    } else if (!open && id.isZero()) {
      throw CommandException.error("The ID specified in XADD must be greater than 0-0");
    }
    Entry key = call.key(1);
    if (!s.open(key)) {
      if (!creates) {
        call.reply().nil();
        return;
      }
      s.stream.create(key);
    }
    chooseId(automatic ? id.set(call.now(), 0) : id, s.stream.lastId(), automatic, open);
    s.stream.append(id, s.fields.at(args, at + 1, words));
    key.modified();
    call.notify(Notice.STREAM, "xadd", key);
    s.trim.apply(call, key, s.entries);
    s.writeId(id, call.reply());
    if (s.trim.isApproximate() && call.isLogging()) {
      RespWriter out = logExactTrim(call, "XADD", key, s, 1 + words);
      for (int i = at; i < args.count(); i++) {
        out.bulk(args.address(i), args.length(i));
      }
    }
  }

  /**
   * Raises an id above the last one, if the request leaves that open.
   *
   * @param automatic whether the milliseconds may be raised
   * @param open whether the sequence may
   */
  private static void chooseId(StreamId id, StreamId last, boolean automatic, boolean open) {
    if (id.compare(last) > 0) {
      return;
    }
    long millis = id.millis();
    if (!id.set(last).increment()) {
      throw CommandException.error(
          "The stream has exhausted the last possible ID, unable to add more items");
    } else if (!automatic && !(open && id.millis() == millis)) {
      throw CommandException.error(
          "The ID specified in XADD is equal or smaller than the target stream top item");
    }
  }

  private static void trim(Call call) {
    Args args = call.args();
    Streams s = Streams.of(call);
    s.trim.clear();
    for (int at = 2, next; at < args.count(); at = next) {
      next = s.trim.parse(args, at);
      if (next == at) {
        throw CommandException.syntax();
      }
    }
    s.trim.check(true);
    Entry key = call.key(1);
    long removed = s.open(key) ? s.trim.apply(call, key, s.entries) : 0;
    call.reply().integer(removed);
    if (removed > 0 && s.trim.isApproximate() && call.isLogging()) {
      logExactTrim(call, "XTRIM", key, s, 0);
    }
  }

  private static RespWriter logExactTrim(
      Call call, String command, Entry key, Streams s, int moreWords) {
    RespWriter out = Effects.log(call, command, key, 2 + moreWords);
    out.bulk(MAXLEN);
    out.bulkLong(s.entries.length());
    return out;
  }

  private static void delete(Call call) {
    Args args = call.args();
    Streams s = Streams.of(call);
    Entry key = call.key(1);
    long deleted = 0;
    if (s.open(key)) {
      Ids.checkFrom(args, 2, s.start);
      for (int i = 2; i < args.count(); i++) {
        deleted += s.stream.delete(Ids.exact(args, i, s.start)) ? 1 : 0;
      }
    }
    if (deleted > 0) {
      key.modified();
      call.notify(Notice.STREAM, "xdel", key);
    }
    call.reply().integer(deleted);
  }

  private static void setId(Call call) {
    Args args = call.args();
    Streams s = Streams.of(call);
    StreamId last = Ids.exact(args, 2, s.start);
    StreamId deleted = s.end.set(0, 0);
    long added = -1;
    for (int i = 3; i < args.count(); i += 2) {
      if (i + 1 < args.count() && args.is(i, "entriesadded")) {
        added = args.integer(i + 1);
        if (added < 0) {
          throw CommandException.error("entries_added must be positive");
        }
      } else if (i + 1 < args.count() && args.is(i, "maxdeletedid")) {
        checkNotBelow(last, Ids.exact(args, i + 1, deleted), "the provided max_deleted_entry_id");
      } else {
        throw CommandException.syntax();
      }
    }
    Entry key = call.key(1);
    s.require(key);
    checkNotBelow(last, s.stream.highestDeleted(), "current max_deleted_entry_id");
    if (s.entries.last()) {
      checkNotBelow(last, s.entries.id(), "the target stream top item");
    }
    if (added >= 0 && added < s.entries.length()) {
      throw CommandException.error(
          "The entries_added specified in XSETID is smaller than the target stream length");
    }
    s.stream.setHistory(
        last,
        deleted.isZero() ? s.stream.highestDeleted() : deleted,
        added < 0 ? s.stream.added() : added);
    key.modified();
    call.notify(Notice.STREAM, "xsetid", key);
    call.reply().ok();
  }

  private static void checkNotBelow(StreamId id, StreamId least, String what) {
    if (id.compare(least) < 0) {
      throw CommandException.error("The ID specified in XSETID is smaller than " + what);
    }
  }

  private static void length(Call call) {
    Streams s = Streams.of(call);
    call.reply().integer(s.open(call.key(1)) ? s.entries.length() : 0);
  }

  private static void range(Call call, boolean forward) {
    Args args = call.args();
    Streams s = Streams.of(call);
    Ids.rangeEnd(args, forward ? 2 : 3, true, s.start);
    Ids.rangeEnd(args, forward ? 3 : 2, false, s.end);
    long most = Long.MAX_VALUE;
    for (int i = 4; i < args.count(); i += 2) {
      if (i + 1 == args.count() || !args.is(i, "count")) {
        throw CommandException.syntax();
      }
      most = args.integer(i + 1);
    }
    if (!s.open(call.key(1))) {
      call.reply().array(0);
    } else if (most <= 0) {
      call.reply().nilArray();
    } else {
      s.writeRange(call, forward ? s.start : s.end, forward ? s.end : s.start, forward, most);
    }
  }
}

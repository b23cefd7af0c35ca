package io.holdfast.node.commands.lists;

import static io.holdfast.node.command.Flag.DENYOOM;
import static io.holdfast.node.command.Flag.FAST;
import static io.holdfast.node.command.Flag.READONLY;
import static io.holdfast.node.command.Flag.WRITE;

import io.holdfast.node.command.Args;
import io.holdfast.node.command.CommandException;
import io.holdfast.node.command.Family;
import io.holdfast.node.command.Keys;
import io.holdfast.node.command.Reply;
import io.holdfast.node.commands.Ranges;
import io.holdfast.node.exec.Call;
import io.holdfast.node.exec.Local;
import io.holdfast.node.exec.Notice;
import io.holdfast.node.exec.Row;
import io.holdfast.node.store.Entry;
import io.holdfast.node.value.list.ListValue;

/** Adding to lists, reading them and editing them. {@link ListPops} takes from their ends. */
public final class ListCommands {
  public static final Family FAMILY =
      new Family(
          "list",
          new Row("lpush", -3, Keys.TARGET, c -> push(c, true, true), WRITE, DENYOOM, FAST),
          new Row("rpush", -3, Keys.TARGET, c -> push(c, false, true), WRITE, DENYOOM, FAST),
          new Row("lpushx", -3, Keys.TARGET, c -> push(c, true, false), WRITE, DENYOOM, FAST),
          new Row("rpushx", -3, Keys.TARGET, c -> push(c, false, false), WRITE, DENYOOM, FAST),
          new Row("llen", 2, Keys.METADATA, ListCommands::llen, READONLY, FAST),
          new Row("lindex", 3, Keys.FIRST, ListCommands::lindex, READONLY),
          new Row("lrange", 4, Keys.FIRST, ListCommands::lrange, READONLY),
          new Row("lpos", -3, Keys.FIRST, ListCommands::lpos, READONLY),
          new Row("lset", 4, Keys.TARGET, ListCommands::lset, WRITE, DENYOOM),
          new Row("linsert", 5, Keys.TARGET, ListCommands::linsert, WRITE, DENYOOM),
          new Row("ltrim", 4, Keys.TARGET, ListCommands::ltrim, WRITE),
          new Row("lrem", 4, Keys.TARGET, ListCommands::lrem, WRITE));

  private static final Local<ListValue> VIEW = new Local<>(ListValue::new);

  private ListCommands() {}

  /** The call's one view of a list, turned to this key. */
  static ListValue list(Call call, Entry entry) {
    return call.local(VIEW).at(entry);
  }

  /** Writes elements as bulk strings, starting at an index and going one way. */
  static void write(Call call, ListValue list, long index, long count, boolean forward) {
    Reply reply = call.reply();
    for (long i = 0; i < count; i++) {
      visit(call, list, i, index, forward);
      reply.bulk(list.address(), list.length());
    }
  }

  /** Moves to the {@code i}th element of a walk that starts at an index. */
  static void visit(Call call, ListValue list, long i, long index, boolean forward) {
    if (i == 0) {
      list.seek(index);
    } else {
      list.step(forward);
      call.step();
    }
  }

  private static void push(Call call, boolean head, boolean create) {
    Args args = call.args();
    Entry entry = call.key(1);
    ListValue list = list(call, entry);
    if (create || entry.exists()) {
      for (int i = 2; i < args.count(); i++) {
        list.push(head, args.address(i), args.length(i));
      }
      call.notify(Notice.LIST, head ? "lpush" : "rpush", entry);
    }
    call.reply().integer(list.size());
  }

  private static void llen(Call call) {
    call.reply().integer(list(call, call.key(1)).size());
  }

  private static void lindex(Call call) {
    ListValue list = list(call, call.key(1));
    if (list.size() > 0 && seek(list, call.args().integer(2))) {
      call.reply().bulk(list.address(), list.length());
    } else {
      call.reply().nil();
    }
  }

  private static void lset(Call call) {
    Args args = call.args();
    Entry entry = call.key(1);
    ListValue list = list(call, entry);
    if (!entry.exists()) {
      throw CommandException.error("no such key");
    }
    if (!seek(list, args.integer(2))) {
      throw CommandException.error("index out of range");
    }
    list.set(args.address(3), args.length(3));
    call.notify(Notice.LIST, "lset", entry);
    call.reply().ok();
  }

  private static boolean seek(ListValue list, long index) {
    long fromHead = index < 0 ? index + list.size() : index;
    if (fromHead < 0 || fromHead >= list.size()) {
      return false;
    }
    list.seek(fromHead);
    return true;
  }

  private static void lrange(Call call) {
    long start = call.args().integer(2);
    long stop = call.args().integer(3);
    ListValue list = list(call, call.key(1));
    long count = Ranges.length(start, stop, list.size());
    call.reply().array(count);
    write(call, list, Ranges.first(start, list.size()), count, true);
  }

  private static void ltrim(Call call) {
    long start = call.args().integer(2);
    long stop = call.args().integer(3);
    Entry entry = call.key(1);
    ListValue list = list(call, entry);
    if (entry.exists()) {
      long kept = Ranges.length(start, stop, list.size());
      list.drop(true, Ranges.first(start, list.size()));
      list.drop(false, list.size() - kept);
      call.notifyRemoval(Notice.LIST, "ltrim", entry);
    }
    call.reply().ok();
  }

  private static void linsert(Call call) {
    Args args = call.args();
    boolean after = args.is(2, "after");
    if (!after && !args.is(2, "before")) {
      throw CommandException.syntax();
    }
    Entry entry = call.key(1);
    ListValue list = list(call, entry);
    long size = list.size();
    for (long i = 0; i < size; i++) {
      visit(call, list, i, 0, true);
      if (list.is(args.address(3), args.length(3))) {
        list.insert(after, args.address(4), args.length(4));
        call.notify(Notice.LIST, "linsert", entry);
        call.reply().integer(size + 1);
        return;
      }
    }
    call.reply().integer(size == 0 ? 0 : -1);
  }

  private static void lrem(Call call) {
    Args args = call.args();
    long count = Ranges.signed(args, 2);
    long most = count == 0 ? Long.MAX_VALUE : Math.abs(count);
    Entry entry = call.key(1);
    ListValue list = list(call, entry);
    long removed =
        entry.exists()
            ? list.remove(args.address(3), args.length(3), most, count >= 0, call::step)
            : 0;
    if (removed > 0) {
      call.notifyRemoval(Notice.LIST, "lrem", entry);
    }
    call.reply().integer(removed);
  }

  private static void lpos(Call call) {
    Args args = call.args();
    long rank = 1;
    long count = -1;
    long longest = 0;
    for (int i = 3; i < args.count(); i += 2) {
      if (i + 1 == args.count()) {
        throw CommandException.syntax();
      } else if (args.is(i, "rank")) {
        rank = rank(args, i + 1);
      } else if (args.is(i, "count")) {
        count = Ranges.atLeast(args, i + 1, 0, "COUNT can't be negative");
      } else if (args.is(i, "maxlen")) {
        longest = Ranges.atLeast(args, i + 1, 0, "MAXLEN can't be negative");
      } else {
        throw CommandException.syntax();
      }
    }
    long mark = call.reply().mark();
    long found = writePositions(call, rank, count == 0 ? Long.MAX_VALUE : Math.abs(count), longest);
    if (count >= 0) {
      call.reply().arrayAt(mark, found);
    } else if (found == 0) {
      call.reply().nil();
    }
  }

  private static long rank(Args args, int i) {
    long rank = Ranges.signed(args, i);
    if (rank == 0) {
      throw CommandException.error(
          "RANK can't be zero: use 1 to start from the first match, 2 from the second ... or use"
              + " negative to start from the end of the list");
    }
    return rank;
  }

  private static long writePositions(Call call, long rank, long most, long longest) {
    ListValue list = list(call, call.key(1));
    long address = call.args().address(2);
    int length = call.args().length(2);
    long last = list.size() - 1;
    long steps = longest == 0 ? list.size() : Math.min(longest, list.size());
    long skipped = Math.abs(rank) - 1;
    long found = 0;
    for (long i = 0; i < steps && found < most; i++) {
      visit(call, list, i, rank > 0 ? 0 : last, rank > 0);
      if (list.is(address, length) && skipped-- <= 0) {
        call.reply().integer(rank > 0 ? i : last - i);
        found++;
      }
    }
    return found;
  }
}

package io.holdfast.node.commands.strings;

import static io.holdfast.node.command.Flag.DENYOOM;
import static io.holdfast.node.command.Flag.FAST;
import static io.holdfast.node.command.Flag.READONLY;
import static io.holdfast.node.command.Flag.WRITE;

import io.holdfast.node.command.Args;
import io.holdfast.node.command.CommandException;
import io.holdfast.node.command.Family;
import io.holdfast.node.command.Keys;
import io.holdfast.node.exec.Call;
import io.holdfast.node.exec.Notice;
import io.holdfast.node.exec.Row;
import io.holdfast.node.memory.Mem;
import io.holdfast.node.store.Entry;

/** Reading and writing parts of strings. */
public final class SubstringCommands {
  public static final Family FAMILY =
      new Family(
          "string",
          new Row("strlen", 2, Keys.METADATA, SubstringCommands::strlen, READONLY, FAST),
          new Row("append", 3, Keys.TARGET, SubstringCommands::append, WRITE, DENYOOM, FAST),
          new Row("getrange", 4, Keys.FIRST, SubstringCommands::getRange, READONLY),
          new Row("substr", 4, Keys.FIRST, SubstringCommands::getRange, READONLY),
          new Row("setrange", 4, Keys.TARGET, SubstringCommands::setRange, WRITE, DENYOOM),
          new Row("lcs", -3, Keys.FIRST_TWO, CommonSubsequence::run, READONLY));

  private SubstringCommands() {}

  private static void strlen(Call call) {
    call.reply().integer(Strings.length(call.key(1)));
  }

  private static void append(Call call) {
    Args args = call.args();
    Entry entry = call.key(1);
    int old = Strings.length(entry);
    int length = old + args.length(2);
    Strings.checkLength(length);
    Mem.copy(args.address(2), Strings.resize(entry, length) + old, args.length(2));
    call.notify(Notice.STRING, "append", entry);
    call.reply().integer(length);
  }

  private static void getRange(Call call) {
    long start = call.args().integer(2);
    long end = call.args().integer(3);
    Entry entry = call.key(1);
    int length = Strings.length(entry);
    long first = Strings.firstIndex(start, length);
    long last = Strings.lastIndex(end, length);
    if (first > last || (start < 0 && start > end)) {
      call.reply().bulkOfLength(0);
    } else {
      call.reply().bulk(entry.valueAddress() + first, (int) (last - first + 1));
    }
  }

  private static void setRange(Call call) {
    Args args = call.args();
    long offset = args.integer(2);
    if (offset < 0) {
      throw CommandException.error("offset is out of range");
    }
    Entry entry = call.key(1);
    if (args.length(3) > 0) {
      long value = Strings.extend(call, entry, offset + args.length(3));
      Mem.copy(args.address(3), value + offset, args.length(3));
      call.notify(Notice.STRING, "setrange", entry);
    }
    call.reply().integer(Strings.length(entry));
  }
}

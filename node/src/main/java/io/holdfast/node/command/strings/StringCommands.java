package io.holdfast.node.command.strings;

import static io.holdfast.node.command.Flag.DENYOOM;
import static io.holdfast.node.command.Flag.FAST;
import static io.holdfast.node.command.Flag.READONLY;
import static io.holdfast.node.command.Flag.WRITE;

import io.holdfast.node.command.Args;
import io.holdfast.node.command.Call;
import io.holdfast.node.command.Command;
import io.holdfast.node.command.CommandException;
import io.holdfast.node.command.Family;
import io.holdfast.node.command.Keys;
import io.holdfast.node.command.Notice;
import io.holdfast.node.memory.Mem;
import io.holdfast.node.store.Entry;
import io.holdfast.node.store.Type;

/** Reading and replacing whole strings. */
public final class StringCommands {
  public static final Family FAMILY =
      new Family(
          "string",
          new Command("get", 2, Keys.FIRST, StringCommands::get, READONLY, FAST),
          new Command("set", -3, Keys.FIRST, StringCommands::set, WRITE, DENYOOM));

  private StringCommands() {}

  private static void get(Call call) {
    Entry entry = call.key(1);
    if (entry.holds(Type.STRING)) {
      call.reply().bulk(entry);
    } else {
      call.reply().nil();
    }
  }

  private static void set(Call call) {
    if (call.args().count() != 3) {
      throw CommandException.syntax();
    }
    store(call, call.key(1), 2, Entry.NEVER);
    call.reply().ok();
  }

  private static void store(Call call, Entry entry, int value, long expiry) {
    Args args = call.args();
    int length = args.length(value);
    Mem.copy(args.address(value), entry.put(Type.STRING, length, expiry), length);
    call.notify(Notice.STRING, "set", entry);
  }
}

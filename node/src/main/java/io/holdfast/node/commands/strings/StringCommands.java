package io.holdfast.node.commands.strings;

import static io.holdfast.node.command.Flag.DENYOOM;
import static io.holdfast.node.command.Flag.FAST;
import static io.holdfast.node.command.Flag.QUICK;
import static io.holdfast.node.command.Flag.READONLY;
import static io.holdfast.node.command.Flag.SPLITS;
import static io.holdfast.node.command.Flag.WRITE;

import io.holdfast.node.command.Access;
import io.holdfast.node.command.Args;
import io.holdfast.node.command.CommandException;
import io.holdfast.node.command.Family;
import io.holdfast.node.command.Keys;
import io.holdfast.node.commands.Deadline;
import io.holdfast.node.commands.keys.ExpiryCommands;
import io.holdfast.node.exec.Call;
import io.holdfast.node.exec.Notice;
import io.holdfast.node.exec.Row;
import io.holdfast.node.memory.Mem;
import io.holdfast.node.store.Entry;
import io.holdfast.node.store.Type;
import io.holdfast.node.text.RespWriter;

/** Reading and replacing whole strings. */
public final class StringCommands {
  private static final Keys PAIRS = Keys.range(1, -1, 2).access(Access.WRITE);
  private static final Keys COUNTED_PAIRS = Keys.NONE.andCounted(1, 2).access(Access.WRITE);
  private static final Keys SET_KEY = Keys.FIRST.writtenUnless(StringCommands::hasGetOption);

  public static final Family FAMILY =
      new Family(
          "string",
          new Row("get", 2, Keys.FIRST, StringCommands::get, READONLY, FAST),
          new Row("getdel", 2, Keys.FIRST, StringCommands::getDel, WRITE, FAST),
          new Row("getex", -2, Keys.FIRST, StringCommands::getEx, WRITE, FAST),
          new Row("getset", 3, Keys.FIRST, StringCommands::getSet, WRITE, DENYOOM, FAST),
          new Row("mget", -2, Keys.ALL, StringCommands::mget, READONLY, FAST, SPLITS),
          new Row("set", -3, SET_KEY, StringCommands::set, WRITE, QUICK, DENYOOM),
          new Row("setnx", 3, Keys.TARGET, StringCommands::setNx, WRITE, DENYOOM, FAST),
          new Row("setex", 4, Keys.TARGET, call -> setEx(call, Deadline.EX), WRITE, QUICK, DENYOOM),
          new Row(
              "psetex", 4, Keys.TARGET, call -> setEx(call, Deadline.PX), WRITE, QUICK, DENYOOM),
          new Row("mset", -3, PAIRS, StringCommands::mset, WRITE, QUICK, DENYOOM, SPLITS),
          new Row("msetex", -4, COUNTED_PAIRS, StringCommands::msetEx, WRITE, QUICK, DENYOOM),
          new Row("delifeq", 3, Keys.TARGET, StringCommands::deleteIfEqual, WRITE, FAST),
          new Row("msetnx", -3, PAIRS, StringCommands::msetNx, WRITE, QUICK, DENYOOM));

  private StringCommands() {}

  private static void get(Call call) {
    show(call, call.key(1));
  }

  private static void getDel(Call call) {
    Entry entry = call.key(1);
    if (show(call, entry)) {
      entry.delete();
      call.notify(Notice.GENERIC, "del", entry);
    }
  }

  private static void getEx(Call call) {
    Args args = call.args();
    Deadline form = null;
    boolean persist = false;
    int time = 0;
    for (int i = 2; i < args.count(); i++) {
      if (args.is(i, "persist") && form == null) {
        persist = true;
      } else {
        form = SetOptions.deadlineAt(args, i, form, persist);
        time = ++i;
      }
    }
    long deadline = form == null ? Entry.NEVER : form.readPositive(call, time);
    Entry entry = call.key(1);
    if (!show(call, entry)) {
      return;
    }
    if (form != null) {
      ExpiryCommands.expireAt(call, entry, deadline);
    } else if (persist) {
      ExpiryCommands.persist(call, entry);
    }
  }

  private static void getSet(Call call) {
    Entry entry = call.key(1);
    show(call, entry);
    store(call, entry, 2, Entry.NEVER);
  }

  private static void mget(Call call) {
    int count = call.args().count();
    call.reply().array(count - 1L);
    for (int i = 1; i < count; i++) {
      try (Entry entry = call.key(i)) {
        if (entry.exists() && entry.type() == Type.STRING) {
          call.reply().bulk(entry);
        } else {
          call.reply().nil();
        }
      }
    }
  }

  private static boolean hasGetOption(Args args) {
    for (int i = 3; i < args.count(); i++) {
      if (args.is(i, "get")) {
        return true;
      }
    }
    return false;
  }

  private static void set(Call call) {
    if (call.args().count() == 3) {
      store(call, call.key(1), 2, Entry.NEVER);
      call.reply().ok();
    } else {
      setWithOptions(call);
    }
  }

  private static void setWithOptions(Call call) {
    SetOptions options = SetOptions.parse(call, 3, true);
    Entry entry = call.key(1);
    boolean allowed = options.allows(entry, call.args());
    if (options.showsOldValue()) {
      show(call, entry);
    } else if (allowed) {
      call.reply().ok();
    } else {
      call.reply().nil();
    }
    if (allowed) {
      store(call, entry, 2, options);
      if (options.compares()) {
        options.logAsSet(call, 1);
      }
    }
  }

  private static void deleteIfEqual(Call call) {
    Entry entry = call.key(1);
    boolean equal = Strings.matches(entry, call.args(), 2);
    if (equal) {
      entry.delete();
      call.notify(Notice.GENERIC, "del", entry);
      if (call.isLogging()) {
        RespWriter out = call.log(2); // Every release can replay a DEL.
        out.bulk("DEL");
        out.bulk(entry.keyAddress(), entry.keyLength());
      }
    }
    call.reply().integer(equal);
  }

  private static void setNx(Call call) {
    Entry entry = call.key(1);
    boolean absent = !entry.exists();
    if (absent) {
      store(call, entry, 2, Entry.NEVER);
    }
    call.reply().integer(absent);
  }

  private static void setEx(Call call, Deadline form) {
    long expiry = form.readPositive(call, 2);
    Entry entry = call.key(1);
    store(call, entry, 3, expiry);
    call.notify(Notice.GENERIC, "expire", entry);
    call.reply().ok();
  }

  private static void mset(Call call) {
    checkPairs(call);
    storePairs(call);
    call.reply().ok();
  }

  private static void msetNx(Call call) {
    checkPairs(call);
    for (int i = 1; i < call.args().count(); i += 2) {
      try (Entry entry = call.peek(i)) {
        if (entry.exists()) {
          call.reply().integer(0);
          return;
        }
      }
    }
    storePairs(call);
    call.reply().integer(1);
  }

  private static void msetEx(Call call) {
    Args args = call.args();
    long pairs = args.isInteger(1) ? args.integer(1) : 0;
    if (pairs < 1 || pairs > Integer.MAX_VALUE) {
      throw CommandException.error("invalid numkeys value or out of range");
    } else if (2 + 2 * pairs > args.count()) {
      throw CommandException.syntax();
    }
    int end = (int) (2 + 2 * pairs);
    SetOptions options = SetOptions.parse(call, end, false);
    call.checkKeyLengths();
    for (int i = 2; i < end && options.isConditional(); i += 2) {
      try (Entry entry = call.peek(i)) {
        if (!options.allows(entry, args)) {
          call.reply().integer(0);
          return;
        }
      }
    }
    for (int i = 2; i < end; i += 2) {
      try (Entry entry = call.key(i)) {
        store(call, entry, i + 1, options);
        options.logAsSet(call, i);
      }
    }
    call.reply().integer(1);
  }

  private static void checkPairs(Call call) {
    if (call.args().count() % 2 == 0) {
      throw CommandException.arity(call.command());
    }
    call.checkKeyLengths();
  }

  private static void storePairs(Call call) {
    for (int i = 1; i < call.args().count(); i += 2) {
      try (Entry entry = call.key(i)) {
        store(call, entry, i + 1, Entry.NEVER);
      }
    }
  }

  /** Replies with the string or nil, and returns whether there is one. */
  private static boolean show(Call call, Entry entry) {
    if (entry.holds(Type.STRING)) {
      call.reply().bulk(entry);
      return true;
    }
    call.reply().nil();
    return false;
  }

  private static void store(Call call, Entry entry, int value, SetOptions options) {
    store(call, entry, value, options.expiryFor(entry));
    if (options.setsDeadline()) {
      call.notify(Notice.GENERIC, "expire", entry);
    }
  }

  private static void store(Call call, Entry entry, int value, long expiry) {
    Args args = call.args();
    int length = args.length(value);
    Mem.copy(args.address(value), entry.put(Type.STRING, length, expiry), length);
    call.notify(Notice.STRING, "set", entry);
  }
}

package io.holdfast.node.commands.hashes;

import static io.holdfast.node.command.Flag.DENYOOM;
import static io.holdfast.node.command.Flag.FAST;
import static io.holdfast.node.command.Flag.READONLY;
import static io.holdfast.node.command.Flag.WRITE;

import io.holdfast.node.command.Args;
import io.holdfast.node.command.CommandException;
import io.holdfast.node.command.Family;
import io.holdfast.node.command.Keys;
import io.holdfast.node.commands.Ranges;
import io.holdfast.node.exec.Call;
import io.holdfast.node.exec.Local;
import io.holdfast.node.exec.Notice;
import io.holdfast.node.exec.Row;
import io.holdfast.node.store.Entry;
import io.holdfast.node.text.LongDouble;
import io.holdfast.node.text.Numbers;
import io.holdfast.node.value.hash.HashValue;

/** The commands on hashes. */
public final class HashCommands {
  public static final Family FAMILY =
      new Family(
          "hash",
          new Row("hset", -4, Keys.TARGET, HashCommands::hset, WRITE, DENYOOM, FAST),
          new Row("hmset", -4, Keys.TARGET, HashCommands::hmset, WRITE, DENYOOM, FAST),
          new Row("hsetnx", 4, Keys.TARGET, HashCommands::hsetnx, WRITE, DENYOOM, FAST),
          new Row("hincrby", 4, Keys.FIRST, HashCommands::hincrby, WRITE, DENYOOM, FAST),
          new Row("hincrbyfloat", 4, Keys.FIRST, HashCommands::hincrbyfloat, WRITE, DENYOOM, FAST),
          new Row("hdel", -3, Keys.TARGET, HashCommands::hdel, WRITE, FAST),
          new Row("hget", 3, Keys.FIRST, HashCommands::hget, READONLY, FAST),
          new Row("hmget", -3, Keys.FIRST, HashCommands::hmget, READONLY, FAST),
          new Row("hexists", 3, Keys.METADATA, HashCommands::hexists, READONLY, FAST),
          new Row("hstrlen", 3, Keys.METADATA, HashCommands::hstrlen, READONLY, FAST),
          new Row("hlen", 2, Keys.METADATA, HashCommands::hlen, READONLY, FAST),
          new Row("hgetall", 2, Keys.FIRST, HashCommands::hgetall, READONLY),
          new Row("hkeys", 2, Keys.FIRST, c -> list(c, Listing.MEMBERS), READONLY),
          new Row("hvals", 2, Keys.FIRST, c -> list(c, Listing.VALUES), READONLY),
          new Row("hrandfield", -2, Keys.FIRST, HashCommands::hrandfield, READONLY),
          new Row("hscan", -3, Keys.FIRST, HashCommands::hscan, READONLY));

  private static final Local<HashValue> VIEW = new Local<>(HashValue::new);

  private HashCommands() {}

  static HashValue hash(Call call, Entry entry) {
    return call.local(VIEW).at(entry);
  }

  static boolean find(Call call, HashValue hash, int field) {
    return hash.find(call.args().address(field), call.args().length(field));
  }

  private static boolean put(Call call, HashValue hash, int field, long value, int length) {
    return hash.put(call.args().address(field), call.args().length(field), value, length);
  }

  /** Gives a field the number just written to the reply, and leaves its expiry alone. */
  private static void putReplied(Call call, HashValue hash, int length) {
    Args args = call.args();
    long value = call.reply().lastBytes(length);
    hash.put(args.address(2), args.length(2), value, length, HashValue.KEEP);
  }

  private static void hset(Call call) {
    call.reply().integer(setFields(call));
  }

  private static void hmset(Call call) {
    setFields(call);
    call.reply().ok();
  }

  private static int setFields(Call call) {
    Args args = call.args();
    if (args.count() % 2 != 0) {
      throw CommandException.arity(call.command());
    }
    Entry entry = call.key(1);
    int added = hash(call, entry).putAll(args, 2);
    call.notify(Notice.HASH, "hset", entry);
    return added;
  }

  private static void hsetnx(Call call) {
    Entry entry = call.key(1);
    HashValue hash = hash(call, entry);
    boolean absent = !find(call, hash, 2);
    if (absent) {
      put(call, hash, 2, call.args().address(3), call.args().length(3));
      call.notify(Notice.HASH, "hset", entry);
    }
    call.reply().integer(absent);
  }

  private static void hincrby(Call call) {
    long increment = call.args().integer(3);
    Entry entry = call.key(1);
    HashValue hash = hash(call, entry);
    long sum = increment;
    if (find(call, hash, 2)) {
      long old = Numbers.parse(hash.value(), hash.valueLength());
      if (old == Long.MIN_VALUE && !Numbers.isLong(hash.value(), hash.valueLength())) {
        throw CommandException.error("hash value is not an integer");
      }
      sum += old;
      if (((old ^ sum) & (increment ^ sum)) < 0) {
        throw CommandException.error("increment or decrement would overflow");
      }
    }
    call.reply().integer(sum);
    putReplied(call, hash, Numbers.length(sum));
    call.notify(Notice.HASH, "hincrby", entry);
  }

  private static void hincrbyfloat(Call call) {
    LongDouble increment = LongDouble.parse(call.args().address(3), call.args().length(3));
    if (increment == null) {
      throw CommandException.error("value is not a valid float");
    }
    if (!increment.isFinite()) {
      throw CommandException.error("value is NaN or Infinity");
    }
    Entry entry = call.key(1);
    HashValue hash = hash(call, entry);
    LongDouble old =
        find(call, hash, 2) ? LongDouble.parse(hash.value(), hash.valueLength()) : LongDouble.ZERO;
    if (old == null) {
      throw CommandException.error("hash value is not a float");
    }
    LongDouble sum = old.plus(increment);
    if (!sum.isFinite()) {
      throw CommandException.error("increment would produce NaN or Infinity");
    }
    byte[] text = sum.toBytes();
    call.reply().bulk(text);
    putReplied(call, hash, text.length);
    call.notify(Notice.HASH, "hincrbyfloat", entry);
  }

  private static void hdel(Call call) {
    Args args = call.args();
    Entry entry = call.key(1);
    HashValue hash = hash(call, entry);
    int removed = 0;
    for (int i = 2; i < args.count(); i++) {
      removed += hash.remove(args.address(i), args.length(i)) ? 1 : 0;
    }
    if (removed > 0) {
      call.notifyRemoval(Notice.HASH, "hdel", entry);
    }
    call.reply().integer(removed);
  }

  private static void hget(Call call) {
    writeValue(call, hash(call, call.key(1)), 2);
  }

  private static void hmget(Call call) {
    HashValue hash = hash(call, call.key(1));
    call.reply().array(call.args().count() - 2);
    for (int i = 2; i < call.args().count(); i++) {
      writeValue(call, hash, i);
    }
  }

  /** Returns whether the field is there, and then leaves the cursor on it. */
  static boolean writeValue(Call call, HashValue hash, int field) {
    boolean found = find(call, hash, field);
    if (found) {
      Listing.VALUES.one(call.reply(), hash);
    } else {
      call.reply().nil();
    }
    return found;
  }

  private static void hexists(Call call) {
    call.reply().integer(find(call, hash(call, call.key(1)), 2));
  }

  private static void hstrlen(Call call) {
    HashValue hash = hash(call, call.key(1));
    call.reply().integer(find(call, hash, 2) ? hash.valueLength() : 0);
  }

  private static void hlen(Call call) {
    call.reply().integer(hash(call, call.key(1)).size());
  }

  private static void hgetall(Call call) {
    HashValue hash = hash(call, call.key(1));
    call.reply().map(hash.size());
    Listing.BOTH.all(call, hash);
  }

  private static void list(Call call, Listing listing) {
    HashValue hash = hash(call, call.key(1));
    call.reply().array(hash.size());
    listing.all(call, hash);
  }

  private static void hrandfield(Call call) {
    Args args = call.args();
    if (args.count() == 2) {
      Listing.anyMember(call.reply(), hash(call, call.key(1)));
      return;
    }
    long count = Ranges.signed(args, 2);
    Listing listing = Listing.MEMBERS;
    if (args.count() > 3) {
      if (args.count() > 4 || !args.is(3, "withvalues")) {
        throw CommandException.syntax();
      }
      if (Math.abs(count) > Long.MAX_VALUE / 2) {
        throw CommandException.error("value is out of range");
      }
      listing = call.reply().isResp3() ? Listing.PAIRS : Listing.BOTH;
    }
    listing.random(call, hash(call, call.key(1)), count);
  }

  private static void hscan(Call call) {
    Listing.BOTH.scan(call, call.local(VIEW));
  }
}

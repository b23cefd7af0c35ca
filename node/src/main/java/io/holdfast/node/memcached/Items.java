package io.holdfast.node.memcached;

import static java.nio.charset.StandardCharsets.US_ASCII;

import io.holdfast.node.command.Args;
import io.holdfast.node.command.Command;
import io.holdfast.node.command.Flag;
import io.holdfast.node.command.Keys;
import io.holdfast.node.exec.Call;
import io.holdfast.node.exec.Notice;
import io.holdfast.node.exec.Row;
import io.holdfast.node.memory.Mem;
import io.holdfast.node.snapshot.ValueEncoder;
import io.holdfast.node.store.Entry;
import io.holdfast.node.store.Type;
import io.holdfast.node.text.RespWriter;
import java.util.concurrent.TimeUnit;

/** The changes that operations make to items, each logged as its effect. */
final class Items {
  /** {@code HF.PUT key value expiry flags token}: the log's form of a stored item. */
  static final Command REPLAY =
      new Row(
          "hf.put",
          6,
          Keys.FIRST,
          Items::replay,
          Flag.WRITE,
          Flag.INTERNAL,
          Flag.SEES_PLACEHOLDERS);

  private static final long LONGEST_RELATIVE_TTL = TimeUnit.DAYS.toSeconds(30);
  private static final long LONG_AGO = 1;
  private static final byte[] PUT = REPLAY.name().getBytes(US_ASCII);
  private static final byte[] SET = "SET".getBytes(US_ASCII);
  private static final byte[] APPEND = "APPEND".getBytes(US_ASCII);
  private static final byte[] DEL = "DEL".getBytes(US_ASCII);
  private static final byte[] ATTRIBUTES = ValueEncoder.ATTRIBUTES.getBytes(US_ASCII);

  private Items() {}

  /** A key of another type is no item. */
  static boolean exists(Entry entry) {
    return entry.exists() && entry.type() == Type.STRING;
  }

  /** A ttl is 0 for never, negative for at once, seconds up to 30 days, and else a Unix time. */
  static long expiry(int ttl, long now) {
    if (ttl <= 0) {
      return ttl == 0 ? Entry.NEVER : LONG_AGO;
    }
    return TimeUnit.SECONDS.toMillis(ttl) + (ttl <= LONGEST_RELATIVE_TTL ? now : 0);
  }

  static long secondsLeft(long expiry, long now) {
    return Math.max(0, Math.ceilDiv(expiry - now, 1000));
  }

  static void put(
      Call call, Entry entry, long value, int length, long expiry, int flags, long token) {
    Mem.copy(value, entry.putString(length, expiry, flags, token), length);
    logWhole(call, entry);
    call.notify(Notice.STRING, "set", entry);
  }

  static void putNumber(Call call, Entry entry, long number, long expiry, int flags, long token) {
    Decimals.write(entry.putString(Decimals.length(number), expiry, flags, token), number);
    logWhole(call, entry);
    call.notify(Notice.STRING, "incrby", entry);
  }

  static void putPlaceholder(Call call, Entry entry, long expiry) {
    entry.putString(0, expiry, 0, Entry.PLACEHOLDER | Tokens.WON | Tokens.next(call));
    logWhole(call, entry);
  }

  static void append(Call call, Entry entry, long value, int length, long token) {
    int old = entry.valueLength();
    Mem.copy(value, entry.resize(old + length) + old, length);
    if (call.isLogging()) {
      log(call, 3, APPEND, entry).bulk(value, length);
    }
    setAttributes(call, entry, entry.expiry(), token);
    call.notify(Notice.STRING, "append", entry);
  }

  static void prepend(Call call, Entry entry, long value, int length, long token) {
    int old = entry.valueLength();
    long start = entry.resize(old + length);
    Mem.copy(start, start + length, old);
    Mem.copy(value, start, length);
    entry.setAttributes(entry.flags(), token);
    logWhole(call, entry);
    call.notify(Notice.STRING, "set", entry);
  }

  static void setAttributes(Call call, Entry entry, long expiry, long token) {
    if (expiry != entry.expiry()) {
      entry.setExpiry(expiry);
    }
    if (token != entry.token()) {
      entry.setAttributes(entry.flags(), token);
    }
    if (call.isLogging()) {
      logAttributes(log(call, 5, ATTRIBUTES, entry), entry);
    }
  }

  static void delete(Call call, Entry entry) {
    if (entry.delete()) {
      if (call.isLogging()) {
        log(call, 2, DEL, entry);
      }
      call.notify(Notice.GENERIC, "del", entry);
    }
  }

  private static void logWhole(Call call, Entry entry) {
    if (call.isLogging()) {
      boolean plain = entry.expiry() == Entry.NEVER && entry.flags() == 0 && entry.token() == 0;
      RespWriter out = plain ? log(call, 3, SET, entry) : log(call, 6, PUT, entry);
      out.bulk(entry.valueAddress(), entry.valueLength());
      if (!plain) {
        logAttributes(out, entry);
      }
    }
  }

  private static RespWriter log(Call call, int words, byte[] command, Entry entry) {
    RespWriter out = call.log(words);
    out.bulk(command);
    out.bulk(entry.keyAddress(), entry.keyLength());
    return out;
  }

  private static void logAttributes(RespWriter out, Entry entry) {
    out.bulkLong(entry.expiry());
    out.bulkLong(entry.flags());
    out.bulkLong(entry.token());
  }

  private static void replay(Call call) {
    Args args = call.args();
    int flags = (int) args.integer(4);
    call.engine().shardState().tokens().witness(args.integer(5));
    put(
        call,
        call.key(1),
        args.address(2),
        args.length(2),
        args.integer(3),
        flags,
        args.integer(5));
  }
}

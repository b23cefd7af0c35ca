package io.holdfast.node.memcached;

import static io.holdfast.node.command.Flag.DENYOOM;
import static io.holdfast.node.command.Flag.FAST;
import static io.holdfast.node.command.Flag.SEES_PLACEHOLDERS;
import static io.holdfast.node.command.Flag.WRITE;

import io.holdfast.node.command.Args;
import io.holdfast.node.command.CommandException;
import io.holdfast.node.command.Family;
import io.holdfast.node.command.Keys;
import io.holdfast.node.command.Reply;
import io.holdfast.node.exec.Call;
import io.holdfast.node.exec.Row;
import io.holdfast.node.store.Entry;
import io.holdfast.node.store.Type;

/** The leases of memcached's meta commands, for RESP clients. See docs/client-protocol.md. */
final class FillLeaseCommands {
  static final Family FAMILY =
      new Family(
          "string",
          new Row(
              "hf.lease", 3, Keys.FIRST, FillLeaseCommands::lease, WRITE, FAST, SEES_PLACEHOLDERS),
          new Row(
              "hf.renew", 4, Keys.FIRST, FillLeaseCommands::renew, WRITE, FAST, SEES_PLACEHOLDERS),
          new Row(
              "hf.fill",
              5,
              Keys.FIRST,
              FillLeaseCommands::fill,
              WRITE,
              DENYOOM,
              SEES_PLACEHOLDERS));

  private FillLeaseCommands() {}

  private static void lease(Call call) {
    long expiry = expiry(call, 2, 1);
    Entry entry = call.key(1);
    Reply reply = call.reply();
    boolean present = entry.holds(Type.STRING);
    if (present && !Tokens.has(entry, Entry.PLACEHOLDER | Tokens.STALE)) {
      reply.array(2);
      reply.bulk("hit");
      reply.bulk(entry);
    } else if (present && Tokens.has(entry, Tokens.WON)) {
      reply.array(1);
      reply.bulk("wait");
    } else {
      call.keyspace().reserve(entry.keyLength());
      Items.putPlaceholder(call, entry, expiry);
      reply.array(2);
      reply.bulk("won");
      reply.bulkLong(Tokens.of(entry));
    }
  }

  private static void renew(Call call) {
    long expiry = expiry(call, 3, 0);
    Entry entry = call.key(1);
    boolean held = isHeld(entry, call.args());
    if (held && expiry == call.now()) {
      Items.delete(call, entry);
    } else if (held) {
      Items.setAttributes(call, entry, expiry, entry.token());
    }
    call.reply().integer(held);
  }

  private static void fill(Call call) {
    Args args = call.args();
    long expiry = expiry(call, 4, 1);
    Entry entry = call.key(1);
    boolean held = isHeld(entry, args);
    if (held) {
      Items.put(call, entry, args.address(3), args.length(3), expiry, 0, 0);
    }
    call.reply().integer(held);
  }

  private static boolean isHeld(Entry entry, Args args) {
    return entry.exists()
        && Tokens.has(entry, Entry.PLACEHOLDER)
        && args.isInteger(2)
        && Tokens.matches(entry, args.integer(2));
  }

  private static long expiry(Call call, int position, long leastMillis) {
    long millis = call.args().integer(position);
    if (millis < leastMillis || millis > Long.MAX_VALUE - call.now()) {
      throw CommandException.error("invalid expire time in '" + call.command() + "' command");
    }
    return call.now() + millis;
  }
}

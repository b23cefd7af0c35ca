package io.holdfast.node.commands.streams;

import static io.holdfast.node.command.Flag.FAST;
import static io.holdfast.node.command.Flag.READONLY;

import io.holdfast.node.command.Args;
import io.holdfast.node.command.CommandException;
import io.holdfast.node.command.Family;
import io.holdfast.node.command.Keys;
import io.holdfast.node.command.Reply;
import io.holdfast.node.exec.Call;
import io.holdfast.node.exec.Row;
import io.holdfast.node.store.Entry;
import io.holdfast.node.value.stream.Consumers;
import io.holdfast.node.value.stream.StreamId;

/** Acknowledging, listing and claiming a group's pending entries. */
final class PendingCommands {
  static final Family FAMILY =
      new Family(
          Streams.FAMILY,
          Streams.write("xack", -4, Keys.TARGET, PendingCommands::acknowledge, FAST),
          Streams.write("xclaim", -6, Keys.TARGET, PendingCommands::claim, FAST),
          Streams.write("xautoclaim", -6, Keys.TARGET, PendingCommands::claimIdle, FAST),
          new Row("xpending", -3, Keys.FIRST, PendingCommands::list, READONLY));

  private static final int USUAL_CLAIMS = 100;

  /** How many entries XAUTOCLAIM may look at for each that it may claim. */
  private static final int LOOKS_PER_CLAIM = 10;

  private PendingCommands() {}

  private static void acknowledge(Call call) {
    Args args = call.args();
    Streams s = Streams.of(call);
    Entry key = call.key(1);
    long removed = 0;
    if (s.openGroup(key, args, 2)) {
      Ids.checkFrom(args, 4, s.start);
      for (int i = 3; i < args.count(); i++) {
        removed += s.pending.remove(Ids.exact(args, i, s.start)) ? 1 : 0;
      }
    }
    if (removed > 0) {
      key.modifiedQuietly();
    }
    call.reply().integer(removed);
  }

  private static void list(Call call) {
    Args args = call.args();
    Streams s = Streams.of(call);
    if (args.count() == 3) {
      s.requireGroup(call);
      summarise(call, s);
      return;
    } else if (args.count() < 6 || args.count() > 9) {
      throw CommandException.syntax();
    }
    int at = args.is(3, "idle") ? 5 : 3;
    long leastIdle = at == 5 ? args.integer(4) : 0;
    if (at + 3 > args.count()) {
      throw CommandException.syntax();
    }
    long most = args.integer(at + 2);
    Ids.rangeEnd(args, at, true, s.start);
    Ids.rangeEnd(args, at + 1, false, s.end);
    s.requireGroup(call);
    boolean owned = at + 3 < args.count();
    boolean known = !owned || s.consumers.find(args.address(at + 3), args.length(at + 3));
    Reply reply = call.reply();
    long mark = reply.mark();
    long count = 0;
    for (boolean more = known && s.pending.seek(s.start, owned);
        more && count < most && s.pending.id().compare(s.end) <= 0;
        more = s.pending.next(owned)) {
      if (idle(call, s) >= leastIdle) {
        count++;
        reply.array(4);
        s.writeId(s.pending.id(), reply);
        Consumers owner = s.pending.owner();
        reply.bulk(owner.name(), owner.nameLength());
        reply.integer(idle(call, s));
        reply.integer(s.pending.deliveries());
      }
      call.step();
    }
    reply.arrayAt(mark, count);
  }

  private static void summarise(Call call, Streams s) {
    Reply reply = call.reply();
    reply.array(4);
    reply.integer(s.pending.count());
    if (!s.pending.first(false)) {
      reply.nil();
      reply.nil();
      reply.nilArray();
      return;
    }
    s.writeId(s.pending.id(), reply);
    s.pending.last();
    s.writeId(s.pending.id(), reply);
    long mark = reply.mark();
    long owners = 0;
    for (boolean more = s.consumers.first(); more; more = s.consumers.next()) {
      if (s.consumers.pendingCount() > 0) {
        owners++;
        reply.array(2);
        reply.bulk(s.consumers.name(), s.consumers.nameLength());
        reply.bulkLong(s.consumers.pendingCount());
      }
      call.step();
    }
    reply.arrayAt(mark, owners);
  }

  private static void claim(Call call) {
    Args args = call.args();
    Streams s = Streams.of(call);
    Streams.checkOverdraft(call);
    Entry key = s.requireGroup(call);
    ClaimOptions options = ClaimOptions.parse(call);
    if (options.lastId().compare(s.groups.lastDelivered()) > 0) {
      s.groups.setPosition(options.lastId(), s.groups.entriesRead());
      key.modifiedQuietly();
    }
    s.seeConsumer(call, key, 3);
    long mark = call.reply().mark();
    long count = 0;
    for (int i = ClaimOptions.FIRST_ID; i < options.endOfIds(); i++) {
      StreamId id = Ids.exact(args, i, s.start);
      boolean isPending = s.pending.find(id);
      if (!s.entries.find(id)) {
        if (s.pending.remove(id)) {
          key.modifiedQuietly();
        }
      } else if (isPending ? idle(call, s) >= options.leastIdle() : options.force()) {
        count++;
        long deliveries = options.deliveriesAfter(isPending ? s.pending.deliveries() : 1);
        take(call, s, key, options.justIds(), options.deliveredAt(), deliveries);
      }
      call.step();
    }
    call.reply().arrayAt(mark, count);
  }

  private static void claimIdle(Call call) {
    Args args = call.args();
    Streams s = Streams.of(call);
    long leastIdle = ClaimOptions.integer(call, 4, "min-idle-time");
    StreamId id = Ids.rangeEnd(args, 5, true, s.start);
    long most = USUAL_CLAIMS;
    boolean justIds = false;
    for (int i = 6; i < args.count(); i++) {
      if (i + 1 < args.count() && args.is(i, "count")) {
        most = args.isInteger(++i) ? args.integer(i) : 0;
        if (most < 1 || most > Long.MAX_VALUE / StreamId.BYTES) {
          throw CommandException.error("COUNT must be > 0");
        }
      } else if (args.is(i, "justid")) {
        justIds = true;
      } else {
        throw CommandException.syntax();
      }
    }
    Streams.checkOverdraft(call);
    Entry key = s.requireGroup(call);
    s.seeConsumer(call, key, 3);
    Reply reply = call.reply();
    reply.array(3);
    long mark = reply.mark();
    long claimed = 0;
    IdList deleted = s.ids;
    deleted.clear();
    boolean more = s.pending.seek(id, false);
    for (long looks = most * LOOKS_PER_CLAIM;
        more && looks > 0 && claimed + deleted.size() < most;
        looks--) {
      if (!s.entries.find(id.set(s.pending.id()))) {
        deleted.add(id);
        s.pending.remove(id);
        key.modifiedQuietly();
      } else if (idle(call, s) >= leastIdle) {
        claimed++;
        take(call, s, key, justIds, call.now(), s.pending.deliveries() + (justIds ? 0 : 1));
      }
      more = id.increment() && s.pending.seek(id, false);
      call.step();
    }
    reply.arrayAt(mark, claimed);
    long cursor = reply.mark();
    s.writeId(more ? s.pending.id() : id.set(0, 0), reply);
    reply.moveBack(cursor, mark);
    reply.array(deleted.size());
    for (int i = 0; i < deleted.size(); i++) {
      s.writeId(deleted.get(i), reply);
    }
  }

  /** Gives the entry at the cursor to the consumer on show. */
  private static void take(
      Call call, Streams s, Entry key, boolean justId, long deliveredAt, long deliveries) {
    if (justId) {
      s.writeId(s.entries.id(), call.reply());
    } else {
      s.writeEntry(call.reply());
    }
    s.pending.assign(s.entries.id(), deliveredAt, deliveries);
    s.consumers.setTimes(call.now(), call.now());
    key.modifiedQuietly();
  }

  /** Of the pending entry at the cursor. A new master's clock may be behind the old one's. */
  private static long idle(Call call, Streams s) {
    return Math.max(0, call.now() - s.pending.deliveredAt());
  }
}

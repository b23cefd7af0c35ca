package io.holdfast.node.commands.streams;

import static io.holdfast.node.command.Flag.READONLY;

import io.holdfast.node.command.Args;
import io.holdfast.node.command.CommandException;
import io.holdfast.node.command.Family;
import io.holdfast.node.command.Keys;
import io.holdfast.node.command.Reply;
import io.holdfast.node.commands.Help;
import io.holdfast.node.exec.Call;
import io.holdfast.node.exec.Row;
import io.holdfast.node.value.stream.Consumers;
import io.holdfast.node.value.stream.Groups;
import io.holdfast.node.value.stream.Roster;
import io.holdfast.node.value.stream.StreamId;
import java.util.OptionalLong;

/** XINFO. */
final class StreamInfo {
  private static final Keys KEY = Keys.range(2, 2, 1);

  static final Family FAMILY =
      new Family(
          Streams.FAMILY,
          new Row("xinfo|stream", -3, KEY, c -> new StreamInfo(c).stream(), READONLY),
          new Row("xinfo|groups", 3, KEY, c -> new StreamInfo(c).groups(), READONLY),
          new Row("xinfo|consumers", 4, KEY, c -> new StreamInfo(c).consumers(), READONLY),
          Help.command(
              "xinfo",
              "STREAM <key> [FULL [COUNT <count>]] -- Describe a stream.",
              "GROUPS <key> -- List a stream's groups.",
              "CONSUMERS <key> <group> -- List a group's consumers."));

  private static final int USUAL_COUNT = 10;

  private final Call call;
  private final Reply reply;
  private final Streams s;

  private StreamInfo(Call call) {
    this.call = call;
    this.reply = call.reply();
    this.s = Streams.of(call);
    s.require(call.key(2));
  }

  private void stream() {
    Args args = call.args();
    boolean full = args.count() > 3;
    boolean counted = args.count() == 6 && args.is(4, "count");
    if (full && !(args.is(3, "full") && (counted || args.count() == 4))) {
      throw CommandException.subcommandSyntax(args);
    }
    long count = counted ? args.integer(5) : -1;
    reply.map(full ? 9 : 10);
    number("length", s.entries.length());
    // There is no radix tree. Its keys stand for the chunks, and so do its nodes, with their root.
    number("radix-tree-keys", s.entries.chunks());
    number("radix-tree-nodes", s.entries.chunks() + 1);
    id("last-generated-id", s.stream.lastId());
    id("max-deleted-entry-id", s.stream.highestDeleted());
    number("entries-added", s.stream.added());
    id("recorded-first-entry-id", s.stream.firstId());
    if (full) {
      contents(count < 0 ? USUAL_COUNT : count == 0 ? Long.MAX_VALUE : count);
    } else {
      number("groups", s.groups.count());
      entry("first-entry", s.entries.first());
      entry("last-entry", s.entries.last());
    }
  }

  private void contents(long most) {
    reply.bulk("entries");
    s.writeRange(call, s.start.set(0, 0), s.end.set(StreamId.MOST, StreamId.MOST), true, most);
    reply.bulk("groups");
    each(
        s.groups,
        7,
        () -> {
          progress();
          pending(s.pending.count(), false, most);
          reply.bulk("consumers");
          each(
              s.consumers,
              5,
              () -> {
                number("seen-time", s.consumers.seenAt());
                number("active-time", s.consumers.activeAt());
                pending(s.consumers.pendingCount(), true, most);
              });
        });
  }

  private void groups() {
    each(
        s.groups,
        6,
        () -> {
          number("consumers", s.consumers.count());
          number("pending", s.pending.count());
          progress();
        });
  }

  private void consumers() {
    s.requireSubcommandGroup(call.args());
    each(
        s.consumers,
        4,
        () -> {
          long activeAt = s.consumers.activeAt();
          number("pending", s.consumers.pendingCount());
          number("idle", since(s.consumers.seenAt()));
          number("inactive", activeAt == Consumers.NEVER ? -1 : since(activeAt));
        });
  }

  /** Writes a map of this many fields for each member: its name, and then the rest. */
  private void each(Roster roster, int fields, Runnable rest) {
    reply.array(roster.count());
    for (boolean more = roster.first(); more; more = roster.next()) {
      reply.map(fields);
      reply.bulk("name");
      reply.bulk(roster.name(), roster.nameLength());
      rest.run();
      call.step();
    }
  }

  private void progress() {
    id("last-delivered-id", s.groups.lastDelivered());
    countOrNil("entries-read", s.groups.entriesRead() != Groups.UNKNOWN, s.groups.entriesRead());
    OptionalLong lag = s.stream.lag();
    countOrNil("lag", lag.isPresent(), lag.orElse(0));
  }

  private void pending(long count, boolean owned, long most) {
    number("pel-count", count);
    reply.bulk("pending");
    reply.array(Math.min(count, most));
    long left = most;
    for (boolean more = s.pending.first(owned); more; more = --left > 0 && s.pending.next(owned)) {
      reply.array(owned ? 3 : 4);
      s.writeId(s.pending.id(), reply);
      if (!owned) {
        Consumers owner = s.pending.owner();
        reply.bulk(owner.name(), owner.nameLength());
      }
      reply.integer(s.pending.deliveredAt());
      reply.integer(s.pending.deliveries());
      call.step();
    }
  }

  private void entry(String name, boolean exists) {
    reply.bulk(name);
    if (exists) {
      s.writeEntry(reply);
    } else {
      reply.nil();
    }
  }

  private void countOrNil(String name, boolean known, long count) {
    reply.bulk(name);
    if (known) {
      reply.integer(count);
    } else {
      reply.nil();
    }
  }

  private void number(String name, long value) {
    countOrNil(name, true, value);
  }

  private void id(String name, StreamId id) {
    reply.bulk(name);
    s.writeId(id, reply);
  }

  private long since(long time) {
    return Math.max(0, call.now() - time);
  }
}

package io.holdfast.node.commands.streams;

import static io.holdfast.node.command.Flag.DENYOOM;
import static io.holdfast.node.command.Flag.INTERNAL;

import io.holdfast.node.command.Args;
import io.holdfast.node.command.CommandException;
import io.holdfast.node.command.Family;
import io.holdfast.node.command.Keys;
import io.holdfast.node.exec.Call;
import io.holdfast.node.store.Entry;
import io.holdfast.node.value.stream.Roster;
import io.holdfast.node.value.stream.StreamId;
import io.holdfast.node.value.stream.StreamRecords;

/** Takes a part of a stream from a snapshot, in the form that {@link StreamRecords} gives. */
final class StreamLoader {
  static final Family FAMILY =
      new Family(
          Streams.FAMILY,
          Streams.write(
              StreamRecords.COMMAND,
              -3,
              Keys.FIRST,
              call -> new StreamLoader(call).load(),
              DENYOOM,
              INTERNAL));

  private final Call call;
  private final Args args;
  private final Streams s;
  private int at = 2;

  /** The kind of the last record, which says whether a group and a consumer are on show. */
  private long previous = StreamRecords.ENTRY;

  private StreamLoader(Call call) {
    this.call = call;
    this.args = call.args();
    this.s = Streams.of(call);
  }

  private void load() {
    Entry key = call.peek(1);
    if (!s.open(key)) {
      s.stream.create(key);
    }
    key.modified();
    while (at < args.count()) {
      int kind = Math.toIntExact(number());
      switch (kind) {
        case StreamRecords.ENTRY -> loadEntry();
        case StreamRecords.HISTORY -> s.stream.setHistory(id(s.start), id(s.end), number());
        case StreamRecords.GROUP -> {
          show(s.groups);
          s.groups.setPosition(id(s.start), number());
        }
        case StreamRecords.CONSUMER -> {
          check(previous >= StreamRecords.GROUP);
          show(s.consumers);
          s.consumers.setTimes(number(), number());
        }
        default -> {
          check(kind == StreamRecords.PENDING && previous >= StreamRecords.CONSUMER);
          s.pending.assign(id(s.start), number(), number());
        }
      }
      previous = kind;
    }
    call.reply().ok();
  }

  private void loadEntry() {
    StreamId id = id(s.start);
    long fields = number();
    check(fields > 0 && fields <= (args.count() - at) / 2 && id.compare(s.stream.lastId()) > 0);
    s.stream.append(id, s.fields.at(args, at, 2 * (int) fields));
    at += 2 * (int) fields;
  }

  private void show(Roster roster) {
    roster.findOrAdd(args.address(at), args.length(at));
    at++;
  }

  private StreamId id(StreamId into) {
    return into.set(number(), number());
  }

  private long number() {
    return args.integer(at++);
  }

  private void check(boolean sound) {
    if (!sound) {
      throw CommandException.error("a stream's records are malformed before word " + at);
    }
  }
}

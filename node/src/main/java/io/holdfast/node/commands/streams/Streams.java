package io.holdfast.node.commands.streams;

import io.holdfast.node.command.Args;
import io.holdfast.node.command.CommandException;
import io.holdfast.node.command.Flag;
import io.holdfast.node.command.Keys;
import io.holdfast.node.command.Reply;
import io.holdfast.node.exec.Call;
import io.holdfast.node.exec.Local;
import io.holdfast.node.exec.Notice;
import io.holdfast.node.exec.Row;
import io.holdfast.node.store.Entry;
import io.holdfast.node.store.StoreException;
import io.holdfast.node.store.Type;
import io.holdfast.node.text.RespWriter;
import io.holdfast.node.value.stream.Consumers;
import io.holdfast.node.value.stream.Entries;
import io.holdfast.node.value.stream.FieldReader;
import io.holdfast.node.value.stream.Groups;
import io.holdfast.node.value.stream.PendingEntries;
import io.holdfast.node.value.stream.StreamId;
import io.holdfast.node.value.stream.StreamValue;
import java.util.Arrays;

/** What the stream commands share: reusable views and ids, look-ups, and parts of replies. */
final class Streams {
  static final String FAMILY = "stream";

  private static final Local<Streams> LOCAL = new Local<>(Streams::new);

  /**
   * How far reads and claims may take a full node over its limit. They are how a full queue is
   * drained, so they are not refused as soon as other writes are.
   */
  private static final long OVERDRAFT = 16 << 20;

  final StreamValue stream = new StreamValue();
  final Entries entries = stream.entries();
  final Groups groups = stream.groups();
  final Consumers consumers = groups.consumers();
  final PendingEntries pending = groups.pending();

  // For any one command's own use.
  final StreamId start = new StreamId();
  final StreamId end = new StreamId();
  final IdList ids = new IdList();
  final RequestFields fields = new RequestFields();
  final Trim trim = new Trim();

  private final IdWriter idWriter = new IdWriter();

  private Streams() {}

  static Streams of(Call call) {
    return call.local(LOCAL);
  }

  /** Declares a command that logs what only a release with streams can replay. */
  static Row write(String name, int arity, Keys keys, Row.Handler handler, Flag... flags) {
    Flag[] all = Arrays.copyOf(flags, flags.length + 1);
    all[flags.length] = Flag.WRITE;
    return new Row(name, arity, keys, handler, all).since(2);
  }

  /** Refuses to add consumers or pending entries to a node that is far over its limit. */
  static void checkOverdraft(Call call) {
    if (!call.isReplay() && !call.makeRoom(-OVERDRAFT)) {
      throw CommandException.of(StoreException.Reason.OUT_OF_MEMORY);
    }
  }

  /** Shows a key's stream, or returns false if the key is absent. */
  boolean open(Entry key) {
    boolean exists = key.holds(Type.STREAM);
    if (exists) {
      stream.at(key);
    }
    return exists;
  }

  void require(Entry key) {
    if (!open(key)) {
      throw CommandException.error("no such key");
    }
  }

  /** Shows a key's stream and the group that argument {@code i} names, if both exist. */
  boolean openGroup(Entry key, Args args, int i) {
    return open(key) && groups.find(args.address(i), args.length(i));
  }

  /** The same for a command whose first two arguments are the key and the group. */
  Entry requireGroup(Call call) {
    Entry key = call.key(1);
    if (!openGroup(key, call.args(), 2)) {
      throw noKeyOrGroup(call.args(), 1, 2, "");
    }
    return key;
  }

  /** Shows the group that a subcommand names after its key, whose stream is on show. */
  void requireSubcommandGroup(Args args) {
    if (!groups.find(args.address(3), args.length(3))) {
      throw new CommandException(
          "NOGROUP No such consumer group '%s' for key name '%s'"
              .formatted(args.excerpt(3), args.excerpt(2)));
    }
  }

  static CommandException noKeyOrGroup(Args args, int key, int group, String where) {
    return new CommandException(
        "NOGROUP No such key '%s' or consumer group '%s'%s"
            .formatted(args.excerpt(key), args.excerpt(group), where));
  }

  /** Shows the consumer that argument {@code i} names, and returns true if it had to add it. */
  boolean addConsumer(Call call, Entry key, int i) {
    boolean added = consumers.findOrAdd(call.args().address(i), call.args().length(i));
    if (added) {
      consumers.setTimes(call.now(), Consumers.NEVER);
      key.modifiedQuietly();
      call.notify(Notice.STREAM, "xgroup-createconsumer", key);
    }
    return added;
  }

  /** The same for a consumer that is reading or claiming. */
  void seeConsumer(Call call, Entry key, int i) {
    if (!addConsumer(call, key, i) && consumers.seenAt() != call.now()) {
      consumers.setTimes(call.now(), consumers.activeAt());
      key.modifiedQuietly();
    }
  }

  void writeId(StreamId id, RespWriter out) {
    idWriter.write(id, out);
  }

  /** Writes the entry at the cursor. */
  void writeEntry(Reply reply) {
    reply.array(2);
    idWriter.write(entries.id(), reply);
    FieldReader reader = entries.fields();
    reply.array(2L * reader.remaining());
    while (reader.next()) {
      reply.bulk(reader.name(), reader.nameLength());
      reply.bulk(reader.value(), reader.valueLength());
    }
  }

  /** Writes an array of at most this many entries, from one id to another. */
  void writeRange(Call call, StreamId from, StreamId to, boolean forward, long most) {
    Reply reply = call.reply();
    long mark = reply.mark();
    long count = 0;
    for (boolean more = entries.seek(from, forward);
        more && (forward ? entries.id().compare(to) <= 0 : entries.id().compare(to) >= 0);
        more = ++count < most && entries.step(forward)) {
      writeEntry(reply);
      call.step();
    }
    reply.arrayAt(mark, count);
  }
}

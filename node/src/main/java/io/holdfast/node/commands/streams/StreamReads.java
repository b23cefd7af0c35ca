package io.holdfast.node.commands.streams;

import static io.holdfast.node.command.Flag.BLOCKING;
import static io.holdfast.node.command.Flag.READONLY;

import io.holdfast.node.command.Args;
import io.holdfast.node.command.CommandException;
import io.holdfast.node.command.Family;
import io.holdfast.node.command.Reply;
import io.holdfast.node.exec.Call;
import io.holdfast.node.exec.Local;
import io.holdfast.node.exec.Row;
import io.holdfast.node.memory.Mem;
import io.holdfast.node.session.Session;
import io.holdfast.node.store.Entry;
import io.holdfast.node.store.Type;
import io.holdfast.node.value.stream.PendingEntries;
import io.holdfast.node.value.stream.StreamId;
import java.util.StringJoiner;

/**
 * XREAD and XREADGROUP.
 *
 * <p>A command that sleeps runs again from the top. So XREAD keeps the ids that {@code $} and
 * {@code +} stood for when it first ran. A woken XREADGROUP that finds nothing to do changes
 * nothing, and otherwise does all that a fresh one would, which is what a replica does with it.
 */
final class StreamReads {
  static final Family FAMILY =
      new Family(
          Streams.FAMILY,
          new Row("xread", -4, ReadOptions.KEYS, StreamReads::read, READONLY, BLOCKING),
          Streams.write("xreadgroup", -7, ReadOptions.KEYS, StreamReads::readGroup, BLOCKING));

  private static final Local<ReadOptions> OPTIONS = new Local<>(ReadOptions::new);

  /** For more new pending entries than this, room is made first. */
  private static final int FEW = 4096;

  /** The ids after which a client's sleeping XREAD reads. */
  private static final class Positions implements Session.State {
    final IdList ids = new IdList();

    @Override
    public void discard() {
      ids.clear();
    }
  }

  private StreamReads() {}

  private static void read(Call call) {
    Streams s = Streams.of(call);
    ReadOptions options = call.local(OPTIONS).parse(call, false);
    boolean woken = call.waitingFor() != null;
    IdList after = woken ? positionsOf(call) : resolve(call, s, options);
    Reply reply = call.reply();
    long mark = reply.mark();
    int served = 0;
    for (int i = 0; i < options.keys(); i++) {
      try (Entry key = call.key(options.key(i))) {
        // A value of another type is no reason to disturb a client that waits.
        if (key.exists() && key.type() == Type.STREAM && s.open(key) && seekPast(s, after.get(i))) {
          served++;
          writeName(key, reply);
          s.end.set(StreamId.MOST, StreamId.MOST);
          s.writeRange(call, s.start, s.end, true, options.most());
        }
      }
    }
    if (served > 0) {
      finish(reply, mark, served);
    } else if (options.sleepOrGiveUp(call) && !woken) {
      pin(call, after);
    }
  }

  private static void pin(Call call, IdList after) {
    IdList kept = positionsOf(call);
    kept.clear();
    StringJoiner words = new StringJoiner(" ");
    for (int i = 0; i < after.size(); i++) {
      kept.add(after.get(i));
      words.add(after.get(i).toString());
    }
    call.session().current.pinLastWords(words.toString());
  }

  private static IdList positionsOf(Call call) {
    return call.session().state(Positions.class, Positions::new).ids;
  }

  /** Lists, for each key of an XREAD, the id after which it reads. */
  private static IdList resolve(Call call, Streams s, ReadOptions options) {
    Args args = call.args();
    s.ids.clear();
    for (int i = 0; i < options.keys(); i++) {
      try (Entry key = call.peek(options.key(i))) {
        int word = options.id(i);
        boolean exists = s.open(key);
        if (Ids.isSign(args, word, '>')) {
          throw CommandException.error(
              "The > ID can be specified only when calling XREADGROUP using the GROUP <group>"
                  + " <consumer> option.");
        } else if (Ids.isSign(args, word, '+') && exists) {
          s.start.set(s.stream.lastId()).decrement();
        } else if (Ids.isSign(args, word, '+') || Ids.isSign(args, word, '$')) {
          s.start.set(exists ? s.stream.lastId() : s.start.set(0, 0));
        } else {
          Ids.exact(args, word, s.start);
        }
        s.ids.add(s.start);
      }
    }
    return s.ids;
  }

  private static void readGroup(Call call) {
    Streams s = Streams.of(call);
    ReadOptions options = call.local(OPTIONS).parse(call, true);
    Streams.checkOverdraft(call);
    Reply reply = call.reply();
    long mark = reply.mark();
    int served = 0;
    boolean runs = checkGroups(call, s, options);
    for (int i = 0; runs && i < options.keys(); i++) {
      try (Entry key = call.key(options.key(i))) {
        s.openGroup(key, call.args(), options.group());
        s.seeConsumer(call, key, options.consumer());
        if (!Ids.isSign(call.args(), options.id(i), '>')) {
          served++;
          redeliver(call, s, key, Ids.exact(call.args(), options.id(i), s.start), options.most());
        } else if (seekPast(s, s.groups.lastDelivered())) {
          served++;
          deliver(call, s, key, options);
        }
      }
    }
    if (served > 0) {
      finish(reply, mark, served);
    } else {
      options.sleepOrGiveUp(call);
    }
  }

  /** Checks every key and id. Returns false if the command was woken for nothing. */
  private static boolean checkGroups(Call call, Streams s, ReadOptions options) {
    Args args = call.args();
    boolean runs = call.waitingFor() == null;
    for (int i = 0; i < options.keys(); i++) {
      try (Entry key = call.peek(options.key(i))) {
        int word = options.id(i);
        if (!s.openGroup(key, args, options.group())) {
          throw Streams.noKeyOrGroup(
              args, options.key(i), options.group(), " in XREADGROUP with GROUP option");
        } else if (Ids.isSign(args, word, '$') || Ids.isSign(args, word, '+')) {
          throw CommandException.error(
              ("The %1$s ID is meaningless in the context of XREADGROUP: you want to read the"
                      + " history of this consumer by specifying a proper ID, or use the > ID to"
                      + " get new messages. The %1$s ID would just return an empty result set.")
                  .formatted(args.text(word)));
        } else if (!Ids.isSign(args, word, '>')) {
          Ids.exact(args, word, s.start);
        }
        runs = runs || seekPast(s, s.groups.lastDelivered());
      }
    }
    return runs;
  }

  /** Gives entries from the cursor on. Replies first, since a reply may be refused as too long. */
  private static void deliver(Call call, Streams s, Entry key, ReadOptions options) {
    Reply reply = call.reply();
    writeName(key, reply);
    long mark = reply.mark();
    s.ids.clear();
    do {
      s.writeEntry(reply);
      s.ids.add(s.entries.id());
      call.step();
    } while (s.ids.size() < options.most() && s.entries.step(true));
    reply.arrayAt(mark, s.ids.size());
    if (options.acknowledges() && s.ids.size() > FEW) {
      call.keyspace().reserve((long) s.ids.size() * PendingEntries.MOST_BYTES);
      s.openGroup(key, call.args(), options.group());
      s.addConsumer(call, key, options.consumer());
    }
    StreamId first = s.stream.firstId();
    for (int i = 0; i < s.ids.size(); i++) {
      s.stream.advanceGroup(s.ids.get(i), first);
      if (options.acknowledges()) {
        s.pending.assign(s.ids.get(i), call.now(), 1);
      }
      call.step();
    }
    if (options.acknowledges()) {
      s.consumers.setTimes(call.now(), call.now());
    }
    s.ids.clear();
    key.modifiedQuietly();
  }

  /** Gives the consumer its own pending entries again. A deleted one has no fields. */
  private static void redeliver(Call call, Streams s, Entry key, StreamId after, long most) {
    Reply reply = call.reply();
    writeName(key, reply);
    long mark = reply.mark();
    long count = 0;
    for (boolean more = after.increment() && s.pending.seek(after, true);
        more;
        more = ++count < most && s.pending.next(true)) {
      StreamId id = after.set(s.pending.id());
      if (s.entries.find(id)) {
        s.writeEntry(reply);
        s.pending.assign(id, call.now(), s.pending.deliveries() + 1);
        key.modifiedQuietly();
      } else {
        reply.array(2);
        s.writeId(id, reply);
        reply.nilArray();
      }
      call.step();
    }
    reply.arrayAt(mark, count);
  }

  /** Puts the cursor on the first entry above an id, and leaves the next id in {@code start}. */
  private static boolean seekPast(Streams s, StreamId id) {
    return id.compare(s.stream.lastId()) < 0
        && s.start.set(id).increment()
        && s.entries.seek(s.start, true);
  }

  private static void writeName(Entry key, Reply reply) {
    if (!reply.isResp3()) {
      reply.array(2);
    }
    reply.bulk(key.keyAddress(), key.keyLength());
  }

  /** The streams are a map in RESP3, and otherwise an array of pairs. */
  private static void finish(Reply reply, long mark, int streams) {
    reply.arrayAt(mark, streams);
    if (reply.isResp3()) {
      Mem.putByte(reply.buffer().address() + mark, '%');
    }
  }
}

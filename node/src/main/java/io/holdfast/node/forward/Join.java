package io.holdfast.node.forward;

import io.holdfast.node.command.Args;
import io.holdfast.node.command.Family;
import io.holdfast.node.command.Flag;
import io.holdfast.node.command.Keys;
import io.holdfast.node.command.Reply;
import io.holdfast.node.exec.Call;
import io.holdfast.node.exec.Row;
import io.holdfast.node.exec.SlotTable;
import io.holdfast.node.forward.Request.State;
import io.holdfast.node.memory.Mem;
import io.holdfast.node.text.Numbers;
import io.holdfast.protocol.cluster.Shard;
import java.util.ArrayList;
import java.util.List;

/**
 * A request that runs in parts. If any part fails, its error is the answer to the whole, unless
 * another has changed something: no error that says "not run" would then be true.
 *
 * <p>A part for a whole shard runs only if the shard has the slots that the sender's map gives it,
 * so that the parts cover every slot once. If slots have moved, the whole is divided again.
 */
abstract class Join {
  private static final String EXPECT = "hf.expect";

  static final Family FAMILY =
      new Family(
          "cluster", new Row(EXPECT, 2, Keys.NONE, Join::expect, Flag.INTERNAL, Flag.ALLOW_BUSY));

  final Forwarder forwarder;
  final Request whole;
  final List<Request> parts = new ArrayList<>();
  private final int layout;
  private int unfinished;

  Join(Forwarder forwarder, Request whole) {
    this.forwarder = forwarder;
    this.whole = whole;
    this.layout = forwarder.routes().layoutHash();
  }

  /** Writes the answer to the whole, from parts that have all succeeded. */
  abstract void combine(Reply out);

  /** Starts a part, with the command's name as its first word. */
  final Request addPart(Args args) {
    return begin(addPart(), args);
  }

  /** The same for a part that is to cover one shard. */
  final Request addPart(Args args, Shard shard) {
    return begin(addPart(shard), args);
  }

  /** Starts a part for one shard, which has no command yet. */
  final Request addPart(Shard shard) {
    Request part = addPart();
    part.shard = shard.name();
    part.open(2, 0, Frames.QUIET);
    part.addWord(EXPECT);
    part.addWord(Integer.toString(SlotTable.stamp(shard.slots())));
    return part;
  }

  private Request addPart() {
    Request part = forwarder.request(whole.command());
    part.whole = this;
    part.client = whole.client;
    part.tracker = whole.tracker;
    part.trackerFlags = whole.trackerFlags;
    parts.add(part);
    return part;
  }

  /** Whether the map is no longer the one by which the whole was divided among the shards. */
  final boolean isOutdated() {
    return whole.slot == Request.EVERY_SHARD && layout != forwarder.routes().layoutHash();
  }

  private Request begin(Request part, Args args) {
    long frame = whole.frame();
    part.open(Frames.dialect(frame), Frames.db(frame), Frames.flags(frame) & Frames.NO_TOUCH);
    part.addWord(args, 0);
    return part;
  }

  final void start() {
    unfinished = parts.size();
    forwarder.charge(whole, (long) unfinished * Forwarder.OVERHEAD);
    parts.forEach(forwarder::dispatch);
  }

  final void partFinished() {
    if (--unfinished > 0) {
      return;
    }
    Request worst = decisive();
    State state = worst.state;
    if (state != State.ANSWERED) {
      whole.ranInPart |= parts.stream().anyMatch(this::changedAnything);
    }
    if (state == State.FAILED && whole.ranInPart) {
      String error = worst.error();
      parts.forEach(forwarder::release);
      forwarder.fail(whole, error);
      return;
    }
    if (state == State.OUTDATED) {
      parts.forEach(forwarder::release);
      forwarder.dispatch(whole);
      return;
    }
    whole.bytes.truncate(0);
    if (state == State.ANSWERED) {
      combine(new Reply(whole.bytes));
    } else {
      copy(worst);
    }
    parts.forEach(forwarder::release);
    forwarder.finish(whole, state);
  }

  /** The finished part that decides what becomes of the whole. */
  Request decisive() {
    Request worst = parts.getFirst();
    for (Request part : parts) {
      worst = part.state.compareTo(worst.state) > 0 ? part : worst;
    }
    return worst;
  }

  boolean changedAnything(Request part) {
    return part.writes() && part.state == State.ANSWERED;
  }

  final void copy(Request part) {
    whole.bytes.append(part.bytes.address(), part.bytes.size());
  }

  /** The RESP type of the parts' answers; 0 if they have none. */
  final int type() {
    Request first = parts.getFirst();
    return first.bytes.isEmpty() ? 0 : Mem.getByte(first.bytes.address());
  }

  /** Adds up the parts' integers, or the lengths of their arrays. */
  final long sum() {
    long sum = 0;
    for (Request part : parts) {
      sum += number(part.bytes.address(), part);
    }
    return sum;
  }

  /** The number on the line that starts at this address of a part's answer. */
  static long number(long line, Request part) {
    return Numbers.parse(line + 1, (int) (nextLine(line, part) - line - 3));
  }

  static long nextLine(long line, Request part) {
    return Mem.indexOf(line, part.bytes.end(), '\n') + 1;
  }

  private static void expect(Call call) {
    call.session().options.expectedSlots = (int) call.args().integer(1);
  }

  /** The address after the string or nil that starts here. */
  static long afterString(long start, Request part) {
    long length = Mem.getByte(start) == '$' ? number(start, part) : -1;
    return nextLine(start, part) + (length < 0 ? 0 : length + 2);
  }
}

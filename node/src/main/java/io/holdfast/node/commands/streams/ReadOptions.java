package io.holdfast.node.commands.streams;

import io.holdfast.node.command.Access;
import io.holdfast.node.command.Args;
import io.holdfast.node.command.CommandException;
import io.holdfast.node.command.Keys;
import io.holdfast.node.commands.Blocking;
import io.holdfast.node.exec.Call;
import io.holdfast.node.exec.WaitingLines;
import io.holdfast.node.session.Session;
import io.holdfast.node.store.Type;

/** The words of XREAD or XREADGROUP up to its keys. It is reused from one command to the next. */
final class ReadOptions {
  /** The keys are the first half of what follows STREAMS. */
  static final Keys KEYS = Keys.NONE.and(ReadOptions::nextKey).access(Access.READ);

  /** STREAMS is looked for once for each key, so among this many words at most. */
  private static final int REACH = 64;

  private static final long NO_WAIT = -1;

  private long count;
  private long timeout;
  private boolean acknowledges;
  private int group;
  private int firstKey;
  private int keys;

  ReadOptions parse(Call call, boolean grouped) {
    Args args = call.args();
    count = 0;
    timeout = NO_WAIT;
    acknowledges = true;
    group = 0;
    int i = 1;
    for (; !isStreams(args, i); i += width(args, i)) {
      if (i >= REACH || i + width(args, i) > args.count()) {
        throw CommandException.syntax();
      } else if (args.is(i, "count")) {
        count = args.integer(i + 1);
      } else if (args.is(i, "block")) {
        timeout = readTimeout(call, i + 1);
      } else if (args.is(i, "group")) {
        requireGrouped(grouped, "GROUP");
        group = i + 1;
      } else if (args.is(i, "noack")) {
        requireGrouped(grouped, "NOACK");
        acknowledges = false;
      } else {
        throw CommandException.syntax();
      }
    }
    firstKey = i + 1;
    keys = (args.count() - firstKey) / 2;
    if (firstKey + 2 * keys != args.count()) {
      throw CommandException.error(
          "Unbalanced '%s' list of streams: for each stream key an ID or '%s' must be specified."
              .formatted(call.command(), grouped ? ">" : "$"));
    } else if (grouped && group == 0) {
      throw CommandException.error("Missing GROUP option for XREADGROUP");
    }
    return this;
  }

  /** The most entries to give from each stream. */
  long most() {
    return count > 0 ? count : Long.MAX_VALUE;
  }

  /** Whether entries become pending, as they do without NOACK. */
  boolean acknowledges() {
    return acknowledges;
  }

  int keys() {
    return keys;
  }

  // The positions of words.

  int group() {
    return group;
  }

  int consumer() {
    return group + 1;
  }

  int key(int stream) {
    return firstKey + stream;
  }

  int id(int stream) {
    return firstKey + keys + stream;
  }

  /** Ends a run that found nothing: sleeps if it may, and else answers nil. */
  boolean sleepOrGiveUp(Call call) {
    if (timeout == NO_WAIT || call.isNested() || call.timedOut()) {
      call.reply().nilArray();
      return false;
    }
    Session.Wait place = WaitingLines.placeOf(call);
    WaitingLines lines = call.engine().keyEvents().waitingLines();
    call.sleep(
        place != null
            ? place
            : lines.join(call, key(0), key(keys - 1), Type.STREAM, team(call.args())),
        timeout);
    return true;
  }

  /** An entry goes to only one consumer of a group, so it need wake only one. */
  private long team(Args args) {
    return group == 0 ? WaitingLines.NO_TEAM : args.hash(group);
  }

  /** Steps from option to option, since a group or a consumer may be called "streams". */
  private static int nextKey(Args args, int previous) {
    int i = 1;
    for (; !isStreams(args, i); i += width(args, i)) {
      if (i >= Math.min(REACH, args.count())) {
        return 0;
      }
    }
    int next = Math.max(previous, i) + 1;
    return next - i <= (args.count() - 1 - i) / 2 ? next : 0;
  }

  private static boolean isStreams(Args args, int i) {
    return i + 1 < args.count() && args.is(i, "streams");
  }

  private static int width(Args args, int i) {
    if (i >= args.count() || args.is(i, "noack")) {
      return 1;
    }
    return args.is(i, "group") ? 3 : 2;
  }

  private static long readTimeout(Call call, int i) {
    if (!call.args().isInteger(i)) {
      throw CommandException.error("timeout is not an integer or out of range");
    }
    return Blocking.checkTimeout(call, call.args().integer(i));
  }

  private static void requireGrouped(boolean grouped, String option) {
    if (!grouped) {
      throw CommandException.error(
          "The " + option + " option is only supported by XREADGROUP. You called XREAD instead.");
    }
  }
}

package io.holdfast.node.commands.streams;

import io.holdfast.node.command.Args;
import io.holdfast.node.command.CommandException;
import io.holdfast.node.exec.Call;
import io.holdfast.node.exec.Notice;
import io.holdfast.node.store.Entry;
import io.holdfast.node.value.stream.Entries;
import io.holdfast.node.value.stream.StreamId;

/** The trimming options of XADD and XTRIM. It is reused from one command to the next. */
final class Trim {
  private static final long USUAL_LIMIT = 100L * Entries.PER_CHUNK;
  private static final long NOT_GIVEN = -1;

  private final StreamId leastId = new StreamId();
  private boolean byId;
  private boolean approximate;
  private long length;
  private long limit;

  void clear() {
    byId = false;
    approximate = false;
    length = NOT_GIVEN;
    limit = NOT_GIVEN;
  }

  /** Reads the option at {@code i}. Returns the position after it, or {@code i} if it is none. */
  int parse(Args args, int i) {
    if (i + 1 == args.count()) {
      return i;
    } else if (args.is(i, "limit")) {
      limit = natural(args, i + 1, "LIMIT");
      return i + 2;
    } else if (!args.is(i, "maxlen") && !args.is(i, "minid")) {
      return i;
    } else if (isAsked()) {
      throw syntax("MAXLEN and MINID options at the same time are not compatible");
    }
    int at = i + 1;
    if (at + 1 < args.count()) {
      approximate = Ids.isSign(args, at, '~');
      at += approximate || Ids.isSign(args, at, '=') ? 1 : 0;
    }
    byId = args.is(i, "minid");
    if (byId) {
      Ids.exact(args, at, leastId);
    } else {
      length = natural(args, at, "MAXLEN");
    }
    return at + 1;
  }

  /** Checks the options as a whole. */
  void check(boolean required) {
    if (limit > 0 && !isAsked()) {
      throw syntax("LIMIT cannot be used without specifying a trimming strategy");
    } else if (required && !isAsked()) {
      throw syntax("XTRIM must be called with a trimming strategy");
    } else if (limit != NOT_GIVEN && !approximate) {
      throw syntax("LIMIT cannot be used without the special ~ option");
    }
  }

  /** Whether a replica might stop elsewhere, and so must be told the length that is left. */
  boolean isApproximate() {
    return approximate;
  }

  /** Returns how many entries it removed. */
  long apply(Call call, Entry key, Entries entries) {
    if (!isAsked()) {
      return 0;
    }
    long most = !approximate || limit == 0 ? Long.MAX_VALUE : limit > 0 ? limit : USUAL_LIMIT;
    long removed =
        byId
            ? entries.trimBelow(leastId, approximate, most)
            : entries.trimToLength(length, approximate, most);
    if (removed > 0) {
      key.modified();
      call.notify(Notice.STREAM, "xtrim", key);
    }
    return removed;
  }

  private boolean isAsked() {
    return byId || length != NOT_GIVEN;
  }

  private static long natural(Args args, int i, String option) {
    long value = args.integer(i);
    if (value < 0) {
      throw CommandException.error("The " + option + " argument must be >= 0.");
    }
    return value;
  }

  private static CommandException syntax(String why) {
    return CommandException.error("syntax error, " + why);
  }
}

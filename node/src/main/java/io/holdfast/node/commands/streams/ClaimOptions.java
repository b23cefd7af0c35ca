package io.holdfast.node.commands.streams;

import io.holdfast.node.command.Args;
import io.holdfast.node.command.CommandException;
import io.holdfast.node.exec.Call;
import io.holdfast.node.value.stream.StreamId;
import java.util.Locale;

/**
 * What XCLAIM says besides its key, group and consumer.
 *
 * @param endOfIds the position after the last id
 * @param retryCount negative if it was not given
 */
record ClaimOptions(
    long leastIdle,
    int endOfIds,
    long deliveredAt,
    long retryCount,
    boolean force,
    boolean justIds,
    StreamId lastId) {
  static final int FIRST_ID = 5;

  static ClaimOptions parse(Call call) {
    Args args = call.args();
    long leastIdle = integer(call, 4, "min-idle-time");
    StreamId lastId = new StreamId();
    int end = FIRST_ID;
    while (end < args.count() && Ids.tryExact(args, end, lastId)) {
      end++;
    }
    lastId.set(0, 0);
    long time = -1;
    long retryCount = -1;
    boolean force = false;
    boolean justIds = false;
    for (int i = end; i < args.count(); i++) {
      boolean hasValue = i + 1 < args.count();
      if (args.is(i, "force")) {
        force = true;
      } else if (args.is(i, "justid")) {
        justIds = true;
      } else if (hasValue && args.is(i, "idle")) {
        time = call.now() - integer(call, ++i, "IDLE option");
      } else if (hasValue && args.is(i, "time")) {
        time = integer(call, ++i, "TIME option");
      } else if (hasValue && args.is(i, "retrycount")) {
        retryCount = integer(call, ++i, "RETRYCOUNT option");
      } else if (hasValue && args.is(i, "lastid")) {
        Ids.exact(args, ++i, lastId);
      } else {
        throw CommandException.error("Unrecognized XCLAIM option '" + args.excerpt(i) + "'");
      }
    }
    long deliveredAt = time < 0 || time > call.now() ? call.now() : time;
    return new ClaimOptions(leastIdle, end, deliveredAt, retryCount, force, justIds, lastId);
  }

  static long integer(Call call, int i, String what) {
    if (!call.args().isInteger(i)) {
      throw CommandException.error(
          "Invalid %s argument for %s"
              .formatted(what, call.args().excerpt(0).toUpperCase(Locale.ROOT)));
    }
    return call.args().integer(i);
  }

  /** An entry's count of deliveries once it is claimed. */
  long deliveriesAfter(long before) {
    return retryCount >= 0 ? retryCount : justIds ? before : before + 1;
  }
}

package io.holdfast.node.commands.streams;

import io.holdfast.node.command.Args;
import io.holdfast.node.command.CommandException;
import io.holdfast.node.memory.Mem;
import io.holdfast.node.value.stream.StreamId;

/** Reads ids in the forms that commands take. A missing sequence is the caller's to supply. */
final class Ids {
  private static final int LONGEST = 127;
  private static final long HIGHEST_TENTH = Long.divideUnsigned(-1, 10);

  private Ids() {}

  /** Whether a word is exactly this character. */
  static boolean isSign(Args args, int i, char sign) {
    return args.length(i) == 1 && Mem.getByte(args.address(i)) == sign;
  }

  /** Reads {@code millis} or {@code millis-sequence}. */
  static StreamId exact(Args args, int i, StreamId into) {
    return require(tryExact(args, i, into), into);
  }

  static boolean tryExact(Args args, int i, StreamId into) {
    return parse(args.address(i), args.length(i), 0, into);
  }

  /** Also reads XADD's {@code millis-*}, and returns whether that is what it found. */
  static boolean exactOrOpen(Args args, int i, StreamId into) {
    long address = args.address(i);
    int length = args.length(i);
    long dash = Mem.indexOf(address, address + length, '-');
    boolean open = dash == address + length - 2 && Mem.getByte(dash + 1) == '*';
    require(parse(address, open ? length - 2 : length, 0, into), into);
    return open;
  }

  /** Also reads {@code -} and {@code +}, the least and the greatest id. */
  static StreamId bound(Args args, int i, long missingSequence, StreamId into) {
    if (isSign(args, i, '-')) {
      return into.set(0, 0);
    } else if (isSign(args, i, '+')) {
      return into.set(StreamId.MOST, StreamId.MOST);
    }
    return require(parse(args.address(i), args.length(i), missingSequence, into), into);
  }

  /** Reads one end of a range, and gives the outermost id within it if it starts with "(". */
  static StreamId rangeEnd(Args args, int i, boolean start, StreamId into) {
    long missingSequence = start ? 0 : StreamId.MOST;
    if (args.length(i) < 2 || Mem.getByte(args.address(i)) != '(') {
      return bound(args, i, missingSequence, into);
    }
    require(parse(args.address(i) + 1, args.length(i) - 1, missingSequence, into), into);
    if (!(start ? into.increment() : into.decrement())) {
      throw CommandException.error("invalid " + (start ? "start" : "end") + " ID for the interval");
    }
    return into;
  }

  /** Checks the ids from here to the end, so that a bad one fails before anything has changed. */
  static void checkFrom(Args args, int first, StreamId spare) {
    for (int i = first; i < args.count(); i++) {
      exact(args, i, spare);
    }
  }

  private static StreamId require(boolean parsed, StreamId id) {
    if (!parsed) {
      throw CommandException.error("Invalid stream ID specified as stream command argument");
    }
    return id;
  }

  private static boolean parse(long address, int length, long missingSequence, StreamId into) {
    long millis = 0;
    long number = 0;
    boolean dashed = false;
    boolean hasDigit = false;
    for (int i = 0; i < length && length <= LONGEST; i++) {
      int c = Mem.getByte(address + i);
      if (c >= '0' && c <= '9') {
        long next = number * 10 + (c - '0');
        if (number < 0 || number > HIGHEST_TENTH || (number == HIGHEST_TENTH && next >= 0)) {
          return false;
        }
        number = next;
        hasDigit = true;
      } else if (c == '-' && hasDigit && !dashed) {
        millis = number;
        number = 0;
        dashed = true;
        hasDigit = false;
      } else if (hasDigit || (c != '+' && c != ' ')) {
        return false;
      }
    }
    into.set(dashed ? millis : number, dashed ? number : missingSequence);
    return hasDigit;
  }
}
